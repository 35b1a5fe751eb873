#pragma once

#include "translate/state/operands.h"

namespace tusk::translate {

using Finish = std::function<void(const Value&)>;

// Whether computeBinary() handles this opcode on operands of these kinds.
bool canCompute(uint8_t opcode, Type lhs, Type rhs);
// Calls `finish`, which ends the opline, once for each type that the result may have.
void computeBinary(Env& env, uint8_t opcode, const Input& lhs, const Input& rhs,
                   const Finish& finish);

inline Value makeLong(Env& env, Instr* payload) { return makeValue(env.b, types::Long, payload); }

// The result of a function of the C library, or of the processor's like, unless that is NAN.
Value requireNotNan(Env& env, Instr* result);

// For a Long or a Double.
Instr* toDouble(Env& env, const Value& number);

}  // namespace tusk::translate
