#pragma once

#include "zend/classes.h"

// Callees that are named by a value, which the engine looks up anew for each call.
namespace tusk::runtime {

bool namesCalleeByValue(const zend_op& op);
// As interpretOne(), for such an opline. It remembers the plain cases.
const zend_op* beginNamedCall(zend_execute_data* frame, const zend_op* op, const void* handler);

}  // namespace tusk::runtime
