#pragma once

#include "cache/racy.h"
#include "runtime/lazy_sync.h"
#include "runtime/request_table.h"

// An unqualified name in a namespace means that namespace's function or constant if there is one,
// and else the global one. The first run binds it, whatever is declared later, in a slot of the
// run-time cache. Each trait copy, closure and inclusion has a cache of its own, so compiled code
// reads that very slot.
//
// Filling it in each request is slow, and a function that shadows a global one is rare. So until
// one with the name has been compiled, a function that has only one cache just leaves itself in the
// request table, and its slot is filled if such a function does turn up.
namespace tusk::runtime {

inline constexpr size_t kShadowBytes = 2 * cache::kSmallestPageSize;
void mapShadowFlags(cache::AddressSpace& space);

// For each function, before any request can declare it.
void noteFunction(const zend_function& function);
// A byte that stays 0 until a function with this qualified name, or a hook of a property with this
// name, may have been compiled.
const cache::Racy<uint8_t>& shadowFlagOf(const zend_string* name);

// What the slot of a JMP_FRAMELESS holds if the call goes to the built-in.
inline constexpr uintptr_t kBoundToFrameless = 2;

// Where in the run-time cache an INIT_NS_FCALL_BY_NAME, a JMP_FRAMELESS or a FETCH_CONSTANT is
// bound.
inline uint32_t bindingSlotOf(const zend_op& op) {
  return op.opcode == ZEND_INIT_NS_FCALL_BY_NAME ? op.result.num : op.extended_value;
}

// Fills that slot if it is empty, and returns what it holds. Null leaves the opline to the engine.
const void* bindName(const zend_op* op, zend_function* caller);
const void* resolveBinding(LazySync&, const zend_op* op, zend_function* caller);

// The word in which a caller leaves itself in place of filling the slot with `callee`, which is
// null for a JMP_FRAMELESS.
Key unfilledSlotKey(profile::Admitted<profile::FunctionRecord> caller, const zend_op& op,
                    profile::Admitted<zend_function> callee);
// Before a script runs, which may declare functions.
void fillSlotsIfShadowed(const KeyNumbers& words);

}  // namespace tusk::runtime
