#pragma once

#include "runtime/stand_ins.h"

// Stand-ins for the handlers of built-ins that call a closure, mostly for each element of an array.
// They take the engine's steps in the engine's order, but enter compiled code directly. Any unusual
// call goes to the built-in's own handler.
namespace tusk::runtime {

std::span<const StandIn> callbackStandIns();

}  // namespace tusk::runtime
