#pragma once

#include <algorithm>
#include <vector>

#include "ir/type.h"
#include "translate/state/builder.h"
#include "zend/classes.h"

// PHP values as SSA values. A value's `type` is always true: it comes from a guard, or from what
// the engine guarantees (docs/assumptions.md), and never from a profile or a declaration.
namespace tusk::translate {

using ir::Type;
namespace types = ir::types;

struct ArrayLiteral;

// A zval, as two SSA values. The payload is a Double exactly if the type is.
struct Value {
  Instr* payload = nullptr;
  Instr* tag = nullptr;
  Type type;
  ZvalField target = field::kAnywhere;    // What an Indirect points into.
  const ArrayLiteral* literal = nullptr;  // Of an array that the translation has made.

  bool mayBeCounted() const {
    return tag != nullptr && tag->isConst() ? (tag->imm & ir::kCountedTagBit) != 0
                                            : type.mayBe(types::Counted);
  }
  // Whether releasing it may run PHP code.
  bool mayHaveDestructor() const { return mayBeCounted() && type.mayBe(types::Container); }
  zend::Class exactClass() const { return static_cast<zend::Class>(type.exactClass()); }
  zend::Class baseClass() const { return static_cast<zend::Class>(type.baseClass()); }
  const zend_string* constantString() const {
    const bool known = type.is(types::String) && payload->isConst();
    return known ? reinterpret_cast<const zend_string*>(payload->imm) : nullptr;
  }
};

// All that such an array holds. That stays true, since whatever writes to an array gives its slot
// another Value, and writes to a copy if there is a second owner.
struct ArrayLiteral {
  struct Element {
    const zend_string* name;  // Null in a list.
    Value value;
  };

  // How many may have a destructor.
  ptrdiff_t containers() const {
    return std::ranges::count_if(elements, &Value::mayHaveDestructor, &Element::value);
  }

  Instr* table;  // The address of the first element.
  std::vector<Element> elements;
};

inline constexpr int kExtraOffset = offsetof(zval, u2);

// The tag that all values of the type have, or -1. Strings and arrays may or may not be counted.
int64_t tagOf(Type type);

// For a type that has one tag.
Value makeValue(Builder& b, Type type, Instr* payload = nullptr);
Value makeBool(Builder& b, Instr* condition);
Value makeLiteral(Builder& b, const zval& literal);
// For an array that nothing else holds.
Value makeFreshArray(Builder& b, Instr* array);
// The result of a helper that returns a payload and a tag.
Value makePair(Builder& b, Instr* call, Type type);

Instr* wordOf(Builder& b, const Value& value);
// Returns the value as it is known once a test has shown its type. Either half may be unloaded.
Value narrow(Builder& b, Value value, Type type);
// Whether the value has the type, by the cheapest test that what is known allows.
Instr* hasType(Builder& b, const Value& value, Type type);

Value loadTag(Builder& b, Instr* base, ZvalField zval, Type type);
Value loadPayload(Builder& b, Value value, Instr* base, ZvalField zval);
void storeValue(Builder& b, Instr* base, ZvalField zval, const Value& value);

// Whether something that no other PHP code can change holds a value: a private local, a frame's
// $this, or a literal.
enum class Anchor : uint8_t { Unknown, Held };
void retain(Builder& b, const Value& value, Anchor anchor = Anchor::Unknown);

}  // namespace tusk::translate
