#pragma once

#include "translate/operands.h"

namespace tusk::translate {

using Continuation = std::function<void(const Value&)>;

// Whether computeBinary() handles this opcode on operands of these kinds.
bool canCompute(uint8_t opcode, Type lhs, Type rhs);
// Calls `finish`, which ends the opline, once for each type that the result may have.
void computeBinary(Env& env, uint8_t opcode, const Input& lhs, const Input& rhs,
                   const Continuation& finish);

inline Value makeLong(Env& env, Instr* payload) { return makeValue(env.b, types::Long, payload); }

// For a Long or a Double.
Instr* toDouble(Env& env, const Value& number);

}  // namespace tusk::translate
