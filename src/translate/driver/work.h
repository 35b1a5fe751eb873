#pragma once

#include "translate/state/env.h"

// Compiled code keeps a rough count of the oplines that it has spared the interpreter, from which
// the JIT knows what it may spend. Only code that is long enough not to feel it does so.
namespace tusk::translate {

// For each iteration of a loop whose header has just been emitted.
void countWorkOfLoop(Env& env, const region::Loop& loop, const profile::LoopProfile& seen);
// For each entry, once all else has been translated.
void countWorkOfEntry(Env& env);

}  // namespace tusk::translate
