#pragma once

#include "jit/controls.h"

// A fault in Tusk costs each worker at most one request. The guard names the function in the log,
// excludes it in all workers, and then lets the signal do whatever it would have done.
namespace tusk::jit {

// As a request begins, by when the server and other extensions have their own handlers.
void armCrashGuard();
void disarmCrashGuard();

// Those that this request may know of, once for each function.
std::vector<const AddedExclusion*> visibleCrashes();
// For a worker that died without a file to log to.
void logEarlierCrashes();

}  // namespace tusk::jit
