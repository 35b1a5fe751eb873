#pragma once

#include "translate/state/env.h"

// Named and unpacked arguments. The engine finds their places as it runs, and may move the frame
// for them. For a known callee, a translation finds them beforehand, and the call stays a plain
// one.
namespace tusk::translate {

// For the opline that begins the call. `callee` is null if it is not known.
bool canPlaceArguments(const Env& env, const region::CallMap::Call& call,
                       const zend_function* callee);

// The number, from 1, of the argument that the opline sends or checks.
uint32_t argumentNumber(const Env& env);
// Lets the innermost pending call have that argument, and those before it.
void makeRoomForArgument(Env& env, uint32_t number);
// Gives the arguments that names have passed over their defaults.
bool fillGaps(Env& env);

}  // namespace tusk::translate
