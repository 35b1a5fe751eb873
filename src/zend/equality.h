#pragma once

#include "zend/engine.h"

namespace tusk::zend {

// Whether nothing could tell two newly compiled scripts or closures apart. False may be wrong.
bool areEqual(const zend_op_array* left, const zend_op_array* right);

// The same for code that is equal.
uint64_t hashOf(const zend_op_array& code);

}  // namespace tusk::zend
