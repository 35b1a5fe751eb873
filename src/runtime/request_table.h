#pragma once

#include <array>
#include <cstdint>

#include "runtime/keys.h"
#include "zend/classes.h"

// The tables that each thread has for itself, and that shared code uses. The request table has a
// word for each name that compiled code looks up, and is cleared for each request. The class cache
// remembers answers about classes. They lie at the same address in all processes, or else, in a
// thread-safe PHP, wherever a word among the thread's executor globals says.
namespace tusk::runtime {

// What compiled code and the stubs keep beside the words.
struct RunState {
  uint64_t entries;            // Into compiled code, from the interpreter.
  uintptr_t nativeStackFloor;  // See native_stack.h.
  uintptr_t nestingFloor;
  // Roughly how many oplines have run in the private cache's code, and in the shared one's.
  uint64_t work[2] = {};
};

// The entry for a class and question number q lies at byte (4 * class + 32 * q) modulo the table's
// size. So if it holds the right class it also holds the right question, and that is not stored.
struct ClassCacheEntry {
  zend::Class ce;
  uintptr_t answer;
  zend::Class scope;
  uintptr_t unused;
};

// For a callee that is named by a value. Only interned names are kept, whose addresses mean the
// same for a whole request.
struct NamedCallee {
  const zend_string* name;
  zend::Class ce;  // Null for a function.
  zend::Class scope;
  zend::RequestPointer<zend_function> callee;
};

// Zeroed pages, most of which are never touched.
struct Tables {
  RunState run;
  void* words[2 * size_t{KeyNumbers::kLimit}];
  alignas(64) ClassCacheEntry classes[2 * size_t{KeyNumbers::kLimit}];
  std::array<ClassCacheEntry*, 8192> passingEntries;  // Those that hold only for the request.
  std::array<NamedCallee, 512> callees;
};
inline constexpr size_t kClassCacheBytes = sizeof(Tables::classes);
inline constexpr size_t kTableBytes = sizeof(Tables);

// For the running thread. Throws std::system_error.
void mapTables(cache::AddressSpace& space);

// These two fill an entry. The first one's answer outlives the request if it is shared code's.
void rememberForProcess(ClassCacheEntry& entry, zend::ProcessPointer<const zend_class_entry> ce,
                        zend::ProcessPointer<const zend_class_entry> scope, uintptr_t answer);
void rememberForRequest(ClassCacheEntry& entry, zend::Class ce, zend::Class scope,
                        uintptr_t answer);

void clearRequestTables(uint32_t sharedWords, uint32_t privateWords);
// For when opcache has restarted.
void clearAllRequestTables();

}  // namespace tusk::runtime
