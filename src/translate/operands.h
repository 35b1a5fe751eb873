#pragma once

#include <functional>

#include "translate/env.h"

// Reading operands and writing to variables, through references and Indirects.
namespace tusk::translate {

// An operand that has been read but not consumed.
struct Input {
  Operand operand{IS_UNUSED, 0, nullptr};
  Value value;    // Behind any reference; borrowed.
  Value outer;    // What the slot holds.
  Type expected;  // The kinds that the profile leads us to expect, within value.type.
};

enum class Undefined : uint8_t { Warns, Allowed };

// The part of `known` that is expected, or all of it if the profile knows nothing that fits.
Type expectedOf(Type known, Seen seen);
// The kinds expected of an operand, without reading it.
Type expectedOf(Env& env, Operand operand, Seen seen);

// Guards on the expected type only where that costs no more than ruling out what cannot be read.
Input read(Env& env, Operand operand, Seen seen, Undefined undefined = Undefined::Warns);
// Reads an operand that must have this type.
Input readAs(Env& env, Operand operand, Seen seen, Type type);
// The same for a zval in the heap.
Input readMemory(Env& env, Instr* base, int64_t offset, ir::AliasSet where, Seen seen,
                 Undefined undefined, Type declared = types::Stored);

// Consumes the operand, and returns its value with a count of its own.
Value take(Env& env, const Input& input);
// Consumes the operand, and returns what must be released for it.
Drop discard(Env& env, const Input& input);

// The same, where a guard has shown since that the value is not counted.
Drop discardScalar(Env& env, const Input& input);
// Ends an opline: sets its result, then releases its operands.
void finishWith(Env& env, const Value& result, std::initializer_list<Drop> drops);
Value undefinedAsNull(Env& env, const Value& value);

// Translates the rest of the opline once for each of these kinds of the value.
void forEachKind(Env& env, const Value& value, Type kinds, Type seen,
                 const std::function<void(const Value&)>& translate);

// A variable that is about to be written.
struct Place {
  Instr* base = nullptr;  // Null for a local.
  int64_t offset = 0;
  ir::AliasSet where = alias::AnyZval;
  Value value;  // What it holds.
};

// The local, or what the Indirect in the temporary points to.
Place locate(Env& env, Operand operand, Seen seen);
Place placeAt(Env& env, Instr* base, int64_t offset, ir::AliasSet where,
              Type declared = types::Stored);
enum class Constraints : uint8_t { Refuse, Ignore };
// Moves on to the inside of a reference. The types of properties that it is bound to may be ignored
// by a write that keeps the value's kind.
Place dereference(Env& env, Place place, Seen seen, Constraints constraints = Constraints::Refuse);
Place requireType(Env& env, Place place, Type wanted, Type seen);
// Releases nothing.
void overwrite(Env& env, const Place& place, const Value& value);
// Makes the variable a reference, if it is none yet, and returns that with a count of its own.
Value referTo(Env& env, const Place& place);

// Guards what an assignment needs of the old value.
Place prepareAssignment(Env& env, Place place, Seen seen);
// Whether the result of such an assignment could show in which order 8.2 does its steps.
bool resultDependsOnDestructor(const Env& env, const Place& place);
// Stores an owned value, sets the opline's result, and releases the old value and then `others`.
void finishAssignment(Env& env, const Place& place, const Value& value,
                      std::initializer_list<Drop> others = {});

}  // namespace tusk::translate
