#pragma once

#include "jit/jit.h"
#include "jit/site_life.h"

// Taking translations out of use. One that is running goes on to its end, and keeps its room until
// the cache starts afresh.
namespace tusk::jit {

// Every translation that contains the function, inlined or not. Their sites are compiled anew.
void withdraw(const profile::FunctionRecord& record, const Lease& lease);
void withdrawAll(const Store& store, const Lease& lease);
// The same, and the function is interpreted from now on.
void exclude(profile::FunctionRecord& record, const Lease& lease);

}  // namespace tusk::jit
