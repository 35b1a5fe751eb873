#pragma once

#include "zend/engine.h"

// Stand-ins for the handlers of built-ins that call a closure, mostly for each element of an array.
// They take the engine's steps in the engine's order, but enter compiled code directly. Any unusual
// call goes to the built-in's own handler.
namespace tusk::runtime {

// Null if the function has none.
zif_handler callbackStandInFor(const zend_function& builtin);

}  // namespace tusk::runtime
