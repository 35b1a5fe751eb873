#pragma once

#include "translate/state/env.h"

namespace tusk::translate {

// Whether the call that the current opline begins can have a frame that exists only in the
// translation's state. `callee` is null if it is not known, but takes all its arguments by value.
bool canBeginCall(Env& env, const zend_function* callee);
// For the current opline's call of a function that this translation may point to.
Frame frameFor(Env& env, const zend_function& function);
void bindThis(Env& env, Frame& frame, const Value& object, Frame::Owns owns);

// Whether `frame.func` is this callee, and the same frame once that is known.
Instr* isCallee(Env& env, const Frame& frame, const profile::Callee& callee);
Frame withCallee(Env& env, Frame frame, const profile::Callee& callee);
// The callee of a profile's entry, if this translation can use it.
std::optional<profile::Callee> usableCallee(const Env& env, const void* target);

}  // namespace tusk::translate
