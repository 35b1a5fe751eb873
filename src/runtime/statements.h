#pragma once

#include "zend/engine.h"

namespace tusk::runtime {

// May run an output handler.
void echo(const zend_string* text);

uintptr_t isConstantDefined(zend_string* name);

}  // namespace tusk::runtime
