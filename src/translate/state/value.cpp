#include "translate/state/value.h"

namespace tusk::translate {

int64_t tagOf(Type type) {
  if (!type.isSingle() || type.mayBe(types::String | types::Array)) return -1;
  switch (type.lowestCode()) {
    case IS_OBJECT:
      return IS_OBJECT_EX;
    case IS_RESOURCE:
      return IS_RESOURCE_EX;
    case IS_REFERENCE:
      return IS_REFERENCE_EX;
    default:
      return type.lowestCode();
  }
}

Value makeValue(Builder& b, Type type, Instr* payload) {
  return {payload != nullptr ? payload : b.constant(0), b.constant(tagOf(type)), type};
}

Value makeBool(Builder& b, Instr* condition) {
  if (condition->isConst()) return makeValue(b, condition->imm != 0 ? types::True : types::False);
  return {b.constant(0), b.add(condition, IS_FALSE), types::Bool};
}

Value makeLiteral(Builder& b, const zval& literal) {
  const Type type = Type::ofCode(Z_TYPE(literal));
  Instr* payload = type.is(types::Double)    ? b.unit().constantDouble(Z_DVAL(literal))
                   : type.is(types::TagOnly) ? b.constant(0)
                                             : b.constant(Z_LVAL(literal));
  return {payload, b.constant(Z_TYPE_INFO(literal)), type};
}

Value makeFreshArray(Builder& b, Instr* array) {
  return {array, b.constant(IS_ARRAY_EX), types::Array};
}

Value makePair(Builder& b, Instr* call, Type type) {
  return narrow(b, {call, b.emit(Op::Second, {call}), types::Any}, type);
}

Instr* wordOf(Builder& b, const Value& value) {
  const bool isDouble = value.payload->rep == ir::Rep::Double;
  return isDouble ? b.emit(Op::DoubleToBits, {value.payload}) : value.payload;
}

Value narrow(Builder& b, Value value, Type type) {
  // Types contradict each other only in code that cannot be reached.
  if (!value.type.mayBe(type)) {
    value.type = type;
    value.payload = value.tag = b.constant(0);
    value.literal = nullptr;
  }
  value.type = value.type & type;
  if (tagOf(value.type) >= 0) value.tag = b.constant(tagOf(value.type));
  if (value.type.is(types::TagOnly)) {
    value.payload = b.constant(0);
  } else if (value.type.is(types::Double) && value.payload != nullptr &&
             value.payload->rep == ir::Rep::Word) {
    value.payload = b.emit(Op::BitsToDouble, {value.payload});
  }
  return value;
}

Instr* hasType(Builder& b, const Value& value, Type type) {
  const Type yes = value.type & type;
  const Type no = value.type - type;
  if (yes.isEmpty() || no.isEmpty()) return b.constant(no.isEmpty() ? 1 : 0);
  const auto compareCode = [&](Cond cond, int code) {
    return b.compare(cond, value.tag, code, Width::Bits8);
  };
  if (yes.isSingle()) return compareCode(Cond::Eq, yes.lowestCode());
  if (no.isSingle()) return compareCode(Cond::Ne, no.lowestCode());
  if (yes.highestCode() < no.lowestCode()) return compareCode(Cond::BelowEq, yes.highestCode());
  if (no.highestCode() < yes.lowestCode()) return compareCode(Cond::Above, no.highestCode());
  const Type between{static_cast<uint16_t>((2 << yes.highestCode()) - (1 << yes.lowestCode()))};
  if (!no.mayBe(between)) {
    return b.compare(Cond::BelowEq, b.add(value.tag, -yes.lowestCode()),
                     yes.highestCode() - yes.lowestCode(), Width::Bits8);
  }
  // The shift takes only the tag's low six bits, which are the type code.
  return b.compare(Cond::AnyBits, b.emit(Op::Shr, {b.constant(yes.bits()), value.tag}), 1);
}

Value loadTag(Builder& b, Instr* base, ZvalField zval, Type type) {
  return {nullptr, tagOf(type) >= 0 ? b.constant(tagOf(type)) : b.load(base, zval.tag()), type};
}

Value loadPayload(Builder& b, Value value, Instr* base, ZvalField zval) {
  const ir::Rep rep = value.type.is(types::Double) ? ir::Rep::Double : ir::Rep::Word;
  value.payload = value.type.is(types::TagOnly) ? b.constant(0) : b.load(base, zval.payload(), rep);
  return value;
}

void storeValue(Builder& b, Instr* base, ZvalField zval, const Value& value) {
  if (!value.type.is(types::TagOnly)) b.store(base, zval.payload(), value.payload);
  b.store(base, zval.tag(), value.tag);
}

void retain(Builder& b, const Value& value, Anchor anchor) {
  if (!value.mayBeCounted()) return;
  Instr* instr = b.unit().newInstr(Op::Retain, {value.payload, value.tag});
  instr->isAnchored = anchor == Anchor::Held;
  b.emit(instr);
}

}  // namespace tusk::translate
