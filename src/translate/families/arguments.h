#pragma once

#include "translate/state/env.h"

namespace tusk::translate {

// For the oplines between CHECK_FUNC_ARG and its SEND_FUNC_ARG. May guard.
bool fetchesByReference(Env& env);

}  // namespace tusk::translate
