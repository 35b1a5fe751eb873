#pragma once

#include "translate/state/operands.h"

namespace tusk::translate {

// For a string that outlives the code.
Value makeString(Builder& b, const zend_string* string);
// For a string of which only the address is at hand.
Value stringAt(Env& env, Instr* string);
Value nameOfClass(Env& env, Instr* ce);
// The interned string of one byte.
Value makeCharacter(Env& env, Instr* byte);
bool isCharacter(const Env& env, const Value& string);

Instr* stringLength(Env& env, const Value& string);
// The terminating NUL, if it is empty.
Instr* firstByte(Env& env, const Value& string);
Instr* byteAt(Env& env, const Value& string, Instr* index);

// Whether operands of these kinds are worth converting to strings in compiled code.
bool canBeString(Type expected);
// Does the guards for the two functions below.
Input readForString(Env& env, Operand operand, Seen seen);
// Both consume the operand.
Value takeAsString(Env& env, const Input& input);
struct Piece {
  Value value;
  Drop drop;  // To release once the value has been used.
};
Piece borrowAsString(Env& env, const Input& input);

// Takes over `string` and borrows `suffix`.
Value appendString(Env& env, const Value& string, const Value& suffix);

}  // namespace tusk::translate
