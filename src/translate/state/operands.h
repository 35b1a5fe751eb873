#pragma once

#include <functional>

#include "translate/state/env.h"

// Reading operands and writing to variables, through references and Indirects.
//
// A zval in the heap may hold any kind of value, whatever type is declared for it. A temporary that
// has been read holds no reference: the handlers differ in how they let go of one, so that is left
// to them.
namespace tusk::translate {

// An operand that has been read but not consumed.
struct Input {
  Operand operand{IS_UNUSED, 0, nullptr};
  Value value;    // Behind any reference; borrowed.
  Value outer;    // What the slot holds, which for a temporary is the same.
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
Input readMemory(Env& env, Instr* base, ZvalField zval, Seen seen, Undefined undefined);

// Consumes the operand, and returns its value with a count of its own.
Value take(Env& env, const Input& input);
// Consumes the operand, and returns what must be released for it.
Drop discard(Env& env, const Input& input);

// For one that a guard has shown since not to be counted.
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
  ZvalField zval = field::kAnywhere;
  Value value;  // What it holds.
};

// The local, or what the Indirect in the temporary points to.
Place locate(Env& env, Operand operand, Seen seen);
Place placeAt(Env& env, Instr* base, ZvalField zval, Type contents = types::Stored);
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
// Whether the engine copies the result after a destructor that could change it.
bool resultDependsOnDestructor(const Env& env, const Place& place);
// Stores an owned value, sets the opline's result, and releases the old value and then `others`.
void finishAssignment(Env& env, const Place& place, const Value& value,
                      std::initializer_list<Drop> others = {});
// For a typed property. Where the engine holds on to a temporary source until the old value is
// gone, this takes one more count of it, and returns that, to be released afterwards.
Drop holdSource(Env& env, const Input& source, const Place& place);

}  // namespace tusk::translate
