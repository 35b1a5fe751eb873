#pragma once

#include "translate/state/env.h"

namespace tusk::translate {

// Computes the innermost pending call, of a built-in, in line or through a helper that needs no
// frame. Returns false, having changed nothing, if it cannot.
bool callWithoutFrame(Env& env);
// False if that surely cannot.
bool mayCallWithoutFrame(const Env& env);

}  // namespace tusk::translate
