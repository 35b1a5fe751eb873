#pragma once

#include "zend/engine.h"

// ArrayAccess, __get, __set and set hooks. These take the engine's steps, but enter compiled code
// directly.
namespace tusk::runtime {

bool mayCallAccessor(const zend_op& op);
// As interpretOne(), for such an opline.
const zend_op* callAccessor(zend_execute_data* frame, const zend_op* op, const void* handler);

// False, having done nothing, unless the opline's cache shows that the read goes to __get.
bool callGetter(zend_object* object, zend_string* name, void* const* cache, zval* result);

}  // namespace tusk::runtime
