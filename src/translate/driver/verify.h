#pragma once

#include "translate/state/env.h"

namespace tusk::translate {

// Checks, at run time, what the translation believes about the current opline's operands.
void verifyOperands(Env& env);

}  // namespace tusk::translate
