#pragma once

#include "zend/engine.h"

namespace tusk::zend {

// Whether a short function's oplines show that it cannot return a boolean, as a comparator
// should not.
bool neverReturnsBool(const zend_op_array& code);

}  // namespace tusk::zend
