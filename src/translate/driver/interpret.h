#pragma once

#include "translate/state/env.h"

// Interpret-one. The handler finds the VM as the interpreter would have it, and afterwards nothing
// is known of the slots that it may have written.
namespace tusk::translate {

// Calls the engine's handler for the current opline, and goes on in compiled code.
void interpret(Env& env);

// The engine's handler of the current opline, as a function.
const void* handlerFunction(const Env& env);

// Adds to the current opline's figure, in code that is compiled for statistics.
void countOpline(Env& env, OplineCounts::ByOpcode& counters, int64_t step);

}  // namespace tusk::translate
