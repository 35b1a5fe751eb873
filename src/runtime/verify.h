#pragma once

#include "zend/classes.h"

namespace tusk::runtime {

// Aborts unless the value is alive, and has one of the kinds and the class that compiled code
// believes it to have before this opline.
void verifyValue(uint64_t payload, uint32_t tag, uint32_t kinds, zend::Class baseClass,
                 const zend_string* file, const zend_op* op);

}  // namespace tusk::runtime
