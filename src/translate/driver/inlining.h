#pragma once

#include "translate/state/env.h"

namespace tusk::translate {

// Whether to inline the innermost pending call, which has this frame. `share` is the part of the
// opline's executions that go to this callee.
bool shouldInline(Env& env, const Frame& callee, double share);
// Translates the callee in place of the current opline, and comes back with its result set.
void inlineCall(Env& env);

}  // namespace tusk::translate
