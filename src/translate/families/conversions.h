#pragma once

#include "translate/state/operands.h"

namespace tusk::translate {

// What gettype() gives for anything but a resource.
Value nameOfType(Env& env, const Value& value);

}  // namespace tusk::translate
