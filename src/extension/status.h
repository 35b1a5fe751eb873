#pragma once

#include <string>

#include "zend/engine.h"

namespace tusk::extension {

// Why Tusk could not start; empty if it has.
inline std::string reasonForNotStarting;
// Why this request runs no compiled code, or empty.
std::string_view reasonForBeingOff();

// What Tusk\status() returns.
void describeStatus(zval& status);

}  // namespace tusk::extension
