#pragma once

#include "ir/builder.h"
#include "ir/type.h"
#include "zend/classes.h"

namespace tusk::translate {

using ir::Cond;
using ir::Instr;
using ir::Op;
using ir::Type;
using ir::Width;
namespace alias = ir::alias;
namespace types = ir::types;

struct UnbuiltList;

// A zval, as two SSA values. The payload is a Double exactly if the type is.
struct Value {
  Instr* payload = nullptr;
  Instr* tag = nullptr;
  Type type;
  ir::AliasSet target = alias::AnyZval;  // What an Indirect points into.
  const UnbuiltList* unbuilt = nullptr;  // Then there is no payload yet; see unbuilt_lists.h.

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

struct UnbuiltList {
  std::vector<Value> elements;  // Owned.
};

inline constexpr int kTagOffset = offsetof(zval, u1);
inline constexpr int kExtraOffset = offsetof(zval, u2);

// The tag that all values of the type have, or -1. Strings and arrays may or may not be counted.
int64_t tagOf(Type type);

// For a type that has one tag.
Value makeValue(ir::Builder& b, Type type, Instr* payload = nullptr);
Value makeBool(ir::Builder& b, Instr* condition);
Value makeLiteral(ir::Builder& b, const zval& literal);
// For an array that nothing else holds.
Value makeFreshArray(ir::Builder& b, Instr* array);
// The result of a helper that returns a payload and a tag.
Value makePair(ir::Builder& b, Instr* call, Type type);

Instr* wordOf(ir::Builder& b, const Value& value);
// Returns the value as it is known once a test has shown its type. Either half may be unloaded.
Value narrow(ir::Builder& b, Value value, Type type);
// Whether the value has the type, by the cheapest test that what is known allows.
Instr* hasType(ir::Builder& b, const Value& value, Type type);

Value loadTag(ir::Builder& b, Instr* base, int64_t offset, ir::AliasSet where, Type type);
Value loadPayload(ir::Builder& b, Value value, Instr* base, int64_t offset, ir::AliasSet where);
void storeValue(ir::Builder& b, Instr* base, int64_t offset, ir::AliasSet where,
                const Value& value);
void retain(ir::Builder& b, const Value& value);

}  // namespace tusk::translate
