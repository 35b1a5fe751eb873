#pragma once

#include <cstdint>
#include <optional>

#include <span>
#include "cache/code_cache.h"
#include "runtime/keys.h"
#include "zend/classes.h"

// Two tables that are private to a process but lie at the same address in all of them, so that
// shared code can use them. The request table has a word for each name that compiled code looks up,
// and is cleared for each request. The class cache remembers answers about classes.
namespace tusk::runtime {

// What compiled code and the stubs keep beside the words.
struct RunState {
  uint64_t entries;            // Into compiled code, from the interpreter.
  uintptr_t nativeStackFloor;  // See native_stack.h.
  uintptr_t nestingFloor;
};

struct RequestTable {
  RunState run;
  void* words[2 * size_t{KeyNumbers::kLimit}];
};

inline RequestTable* requestTable = nullptr;

// The entry for a class and question number q lies at byte (4 * class + 32 * q) modulo the table's
// size. So if it holds the right class it also holds the right question, and that is not stored.
struct ClassCacheEntry {
  zend::Class ce;
  uintptr_t answer;
  zend::Class scope;
  uintptr_t unused;
};
inline constexpr size_t kClassCacheBytes = 2 * size_t{KeyNumbers::kLimit} * sizeof(ClassCacheEntry);
inline constexpr size_t kRequestTableBytes = cache::roundUp(sizeof(RequestTable), cache::kPageSize);

void mapRequestTables(cache::AddressSpace& space);
ClassCacheEntry* classCache();

// These two fill an entry. The first one's answer outlives the request if it is shared code's.
void rememberForProcess(ClassCacheEntry& entry, zend::ProcessPointer<const zend_class_entry> ce,
                        zend::ProcessPointer<const zend_class_entry> scope, uintptr_t answer);
void rememberForRequest(ClassCacheEntry& entry, zend::Class ce, zend::Class scope,
                        uintptr_t answer);

void clearRequestTables(uint32_t sharedWords, uint32_t privateWords);
// For when opcache has restarted.
void clearAllRequestTables();

}  // namespace tusk::runtime
