#pragma once

#include "translate/state/env.h"

// A loop's header fixes the types of its locals from the profile. Every edge into it then guards
// what it cannot prove, so that the body is translated once.
namespace tusk::translate {

// Whether to translate the first iteration apart.
bool shouldPeel(Env& env, uint32_t loop);
void openLoop(Env& env, uint32_t loop);
void jumpBack(Env& env, uint32_t loop);

// Leaves for the interpreter, at `next`, when a signal or a time limit is waiting.
void checkInterrupt(Env& env, const zend_op& next);

}  // namespace tusk::translate
