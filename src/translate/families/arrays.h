#pragma once

#include "translate/state/operands.h"

namespace tusk::translate {

Instr* isPacked(Env& env, Instr* array);
Instr* elementCount(Env& env, const Value& array);
// For a packed array without a hole at its end.
void setCounts(Env& env, Instr* array, Instr* used, Instr* elements);

// Whether this string, if any, can be looked up as it is.
bool isName(const zend_string* string);
// Whether findElement() has found one.
Instr* holdsElement(Env& env, Instr* element);

// Whether keys of these kinds are worth a translation.
inline bool canBeKey(Type expected) { return expected.mayBe(types::Long | types::String); }
Input readKey(Env& env, Operand operand, Seen seen);
// The second operand, which an append lacks.
Input readKeyIfAny(Env& env);

// The new element holds garbage, or null. Nothing may fail after this.
Instr* appendElement(Env& env, Instr* array);
// Adds a missing one, as null.
Instr* lookUpElement(Env& env, Instr* array, const Value& key);

// What an array that the translation has made holds under a constant key, which is Undef for
// nothing. Empty if that is not known.
std::optional<Value> findInLiteral(Env& env, const Value& array, const Value& key);

enum class Missing : uint8_t {
  Unexpected,  // A missing element may fail a guard at once.
  Expected,
};

// The same as findElement(), for a string that is taken as it is and whose hash is known.
Instr* findName(Env& env, Instr* array, const zend_string* name);
// The address of the element, which holds Undef if there is none. `kinds` tells packed from hash.
Instr* findElement(Env& env, Instr* array, Seen kinds, const Value& key, Missing missing);

}  // namespace tusk::translate
