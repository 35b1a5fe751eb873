#pragma once

#include <cstdint>

namespace tusk::ir {

// A set of alias classes. Accesses whose sets do not meet never touch the same bytes.
using AliasSet = uint16_t;

namespace alias {
// Memory that never changes while its address is valid, such as an object's class.
inline constexpr AliasSet Immutable = 0;
inline constexpr AliasSet Frame = 1 << 0;   // The header and locals of the translation's own frame.
inline constexpr AliasSet Engine = 1 << 1;  // The executor's globals, at constant addresses.
// A local that a symbol table makes visible to other code.
inline constexpr AliasSet Global = 1 << 2;
inline constexpr AliasSet Property = 1 << 3;     // The base is the object.
inline constexpr AliasSet ArrayHeader = 1 << 4;  // The base is the array.
inline constexpr AliasSet Reference = 1 << 5;    // The base is the PHP reference.
inline constexpr AliasSet Element = 1 << 6;      // An array's buckets and hash slots.
inline constexpr AliasSet String = 1 << 7;       // A string's length, hash and bytes.
inline constexpr AliasSet Refcount = 1 << 8;     // The count and the collector's bits.
inline constexpr AliasSet Other = 1 << 9;        // Static properties, caches and the rest.
// Changes behind the program's back (the interrupt flag, counters): never reused, moved or dropped.
inline constexpr AliasSet Volatile = 1 << 10;
// The temporaries of the translation's own frame, and the VM's stack above it. Any PHP code builds
// its frames there, where an inlined callee's may just have been.
inline constexpr AliasSet Stack = 1 << 11;

// Two accesses that both have exactly the same one of these classes overlap only if their offsets
// do, whatever their bases.
inline constexpr AliasSet Structured = Property | ArrayHeader | Reference;
inline constexpr AliasSet AnyZval = Global | Property | Reference | Element | Other;
// All that outlives a frame.
inline constexpr AliasSet Heap = Engine | AnyZval | ArrayHeader | String | Refcount;
inline constexpr AliasSet All = Frame | Stack | Heap;
}  // namespace alias

}  // namespace tusk::ir
