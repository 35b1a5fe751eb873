#pragma once

#include "runtime/exit_token.h"

// Leaving compiled code and coming back costs as much as compiling some twenty oplines saves. A
// translation that does little else, and will not learn better, is given up.
namespace tusk::jit {

// For each exit, after Counters::exits has counted it.
void watchExit(runtime::ExitToken token);

}  // namespace tusk::jit
