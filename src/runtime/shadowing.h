#pragma once

#include "runtime/lazy_sync.h"
#include "runtime/request_table.h"

// An unqualified call in a namespace goes to that namespace's function if there is one, and else to
// the global one. Its first run binds the site for the request, whatever is declared later.
//
// Doing that for each site in each request is slow, and such functions are rare. So until one with
// the name has been compiled, a site only leaves its function in the request table, and is bound
// afterwards if such a function does turn up.
namespace tusk::runtime {

inline constexpr size_t kShadowBytes = 2 * cache::kPageSize;
void mapShadowFlags(cache::AddressSpace& space);

// For each function, before any request can declare it.
void noteCompiledFunction(const zend_op_array& code);
// A byte that stays 0 until a function with this qualified name may have been compiled.
const uint8_t* shadowFlagOf(const zend_string* name);
// The word in which a site that has gone to the global function leaves its caller.
Key unboundSiteKey(const zend_op& op, const zend_function* callee);
// Before a script runs, which may declare functions.
void bindSitesIfShadowed(const KeyNumbers& words);

// Resolvers that bind the site at once.
const void* bindNamespacedCall(LazySync&, const zend_op* op, zend_function* caller,
                               const zend_function* expected);
const void* bindFramelessJump(LazySync&, const zend_op* op, zend_function* caller);

}  // namespace tusk::runtime
