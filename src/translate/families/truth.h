#pragma once

#include "translate/state/operands.h"

// Conditions on values. Each yields 0 or 1, and may guard.
namespace tusk::translate {

// An undefined value is false.
Instr* isTruthy(Env& env, const Value& value, Type expected);
// Whether it is neither undefined nor null.
Instr* isSet(Env& env, const Value& value);
// The answer of isset() or empty(), as the opline asks.
Instr* isSetOrEmpty(Env& env, const Input& input);
Instr* areIdenticalStrings(Env& env, const Value& lhs, const Value& rhs);

}  // namespace tusk::translate
