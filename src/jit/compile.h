#pragma once

#include "jit/jit.h"

namespace tusk::jit {

// Takes a request through the whole pipeline and into the cache, whose lease the caller holds.
// Returns the code's entry, or null if it cannot be had.
const void* compile(translate::Request& request);

}  // namespace tusk::jit
