#pragma once

#include <string>

#include "zend/engine.h"

namespace tusk::extension {

// The Tusk\ functions.
extern const zend_function_entry kFunctions[];

// Why Tusk is off; empty while it is on.
inline std::string reasonForBeingOff;

}  // namespace tusk::extension
