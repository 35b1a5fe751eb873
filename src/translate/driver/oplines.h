#pragma once

#include "translate/state/env.h"

namespace tusk::translate {

// Leaves the current path at the opline's end, unless it has gone elsewhere.
void translateOpline(Env& env, const zend_op& op, const profile::OplineSnapshot& seen);

}  // namespace tusk::translate
