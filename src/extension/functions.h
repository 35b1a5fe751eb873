#pragma once

#include <string>

#include "zend/engine.h"

namespace tusk::extension {

// The Tusk\ functions.
extern const zend_function_entry kFunctions[];

// The engine removes a function only if disable_functions has its name in lower case. This makes
// any case do for Tusk's, now and in each pool.
void heedDisabledFunctions();

// What Tusk\dump() returns.
std::string dumpAsJson();

}  // namespace tusk::extension
