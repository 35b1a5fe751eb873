#include "translate/families/strings.h"

#include "translate/families/families.h"

namespace tusk::translate {
namespace {

constexpr Type kConvertible = types::String | types::Long | types::Null;

Value callForString(Env& env, const Helper& helper, std::initializer_list<Instr*> args) {
  return makePair(env.b, env.call(helper, args), types::String);
}

uint32_t pieceOffset(const zend_op& op) {
  if (op.opcode == ZEND_ROPE_INIT) return op.result.var;
  return op.op1.var + op.extended_value * sizeof(zend_string*);
}

}  // namespace

Value makeString(Builder& b, const zend_string* string) {
  const int64_t tag = ZSTR_IS_INTERNED(string) ? IS_INTERNED_STRING_EX : IS_STRING_EX;
  return {b.pointer(string), b.constant(tag), types::String};
}

Value stringAt(Env& env, Instr* string) {
  Builder& b = env.b;
  Instr* flags = b.load(string, field::kStringFlags);
  Instr* tag = b.emit(Op::Select, {b.compare(Cond::AnyBits, flags, IS_STR_INTERNED),
                                   b.constant(IS_INTERNED_STRING_EX), b.constant(IS_STRING_EX)});
  return {string, tag, types::String};
}

Value nameOfClass(Env& env, Instr* ce) {
  Builder& b = env.b;
  if (ce->isConst()) return makeString(b, reinterpret_cast<zend::Class>(ce->imm)->name);
  return stringAt(env, b.load(ce, field::kClassName));
}

Value makeCharacter(Env& env, Instr* byte) {
  Builder& b = env.b;
  Instr* string =
      b.load(b.indexed(b.pointer(zend_one_char_string), byte, 3), field::kOneCharacterString);
  env.characters[string] = byte;
  return {string, b.constant(IS_INTERNED_STRING_EX), types::String};
}

bool isCharacter(const Env& env, const Value& string) {
  const zend_string* literal = string.constantString();
  return literal != nullptr ? ZSTR_LEN(literal) == 1 : env.characters.contains(string.payload);
}

Instr* stringLength(Env& env, const Value& string) {
  if (isCharacter(env, string)) return env.b.constant(1);
  if (const zend_string* literal = string.constantString()) {
    return env.b.constant(static_cast<int64_t>(ZSTR_LEN(literal)));
  }
  return env.b.load(string.payload, field::kStringLength);
}

Instr* firstByte(Env& env, const Value& string) {
  if (const zend_string* literal = string.constantString()) {
    return env.b.constant(static_cast<uint8_t>(ZSTR_VAL(literal)[0]));
  }
  const auto known = env.characters.find(string.payload);
  return known != env.characters.end() ? known->second : byteAt(env, string, env.b.constant(0));
}

Instr* byteAt(Env& env, const Value& string, Instr* index) {
  return env.b.load(env.b.emit(Op::Add, {string.payload, index}), field::kStringByte);
}

bool canBeString(Type expected) { return expected.mayBe(types::String | types::Long); }

Input readForString(Env& env, Operand operand, Seen seen) {
  const Type expected = expectedOf(env, operand, seen) & kConvertible;
  return readAs(env, operand, seen, expected.isEmpty() ? types::String : expected);
}

Value takeAsString(Env& env, const Input& input) {
  Builder& b = env.b;
  const Value value = take(env, input);
  if (value.type.is(types::String)) return value;
  Builder::Label done;
  ir::Block* other = b.branch(hasType(b, value, types::String), 0.5);
  b.jump(done, {value.payload, value.tag});
  b.setBlock(other);
  other = b.branch(hasType(b, narrow(b, value, types::Long | types::Null), types::Null), 0.3);
  b.jump(done, {b.pointer(ZSTR_EMPTY_ALLOC()), b.constant(IS_INTERNED_STRING_EX)});
  b.setBlock(other);
  const Value digits = callForString(env, helper::longToString, {value.payload});
  b.jump(done, {digits.payload, digits.tag});
  Instr* string = b.bind(done);
  return {string, b.reachable() ? done.block->params[1] : string, types::String};
}

Piece borrowAsString(Env& env, const Input& input) {
  if (input.value.type.is(types::String)) return {input.value, discard(env, input)};
  const Value string = takeAsString(env, input);
  return {string, {string}};
}

Value appendString(Env& env, const Value& string, const Value& suffix) {
  return callForString(env, helper::append, {string.payload, suffix.payload});
}

bool translateConcat(Env& env) {
  const zend_op& op = *env.op;
  if (!canBeString(expectedOf(env, zend::op1(op), env.profile->op1)) ||
      !canBeString(expectedOf(env, zend::op2(op), env.profile->op2))) {
    return false;
  }
  const Input lhs = readForString(env, zend::op1(op), env.profile->op1);
  const Input rhs = readForString(env, zend::op2(op), env.profile->op2);
  const bool ownsLeft = lhs.operand.isTemporary() || !lhs.value.type.is(types::String);
  const Value left = ownsLeft ? takeAsString(env, lhs) : lhs.value;
  const Piece right = borrowAsString(env, rhs);
  finishWith(env,
             ownsLeft
                 ? appendString(env, left, right.value)
                 : callForString(env, helper::concatenate, {left.payload, right.value.payload}),
             {right.drop});
  return true;
}

bool translateRope(Env& env) {
  const zend_op& op = *env.op;
  const uint32_t depth = env.activation->depth;
  if (!canBeString(expectedOf(env, zend::op2(op), env.profile->op2))) return false;
  const Value piece = takeAsString(env, readForString(env, zend::op2(op), env.profile->op2));
  // The pieces are needed in memory at the end anyway, so they go there at once.
  env.state.drop(depth, pieceOffset(op), sizeof(zend_string*));
  env.b.store(env.frame().address, field::kBareWord.plus(pieceOffset(op)), piece.payload);
  if (op.opcode != ZEND_ROPE_END) return true;
  const Value joined = callForString(
      env, helper::joinRope,
      {env.b.add(env.frame().address, op.op1.var), env.b.constant(op.extended_value + 1)});
  env.setResult(joined);
  return true;
}

bool translateAssignCharacter(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const profile::OplineSnapshot& seen = *env.profile;
  if ((op.op1_type != IS_CV && !seen.op1.indirect()) || zend::resultOf(op).isSlot() ||
      !expectedOf(env, zend::op2(op), seen.op2).mayBe(types::Long) ||
      !expectedOf(env, zend::opData(op), seen.data).mayBe(types::String)) {
    return false;
  }
  const Input index = readAs(env, zend::op2(op), seen.op2, types::Long);
  const Input character = readAs(env, zend::opData(op), seen.data, types::String);
  const Place place =
      dereference(env, locate(env, zend::op1(op), seen.op1), seen.op1, Constraints::Ignore);
  const Value string = requireType(env, place, types::String, seen.op1.content()).value;
  // The first write to a shared string copies it, which the engine does.
  env.requireUsually(b.compare(Cond::AnyBits, string.tag, ir::kCountedTagBit));
  env.requireUsually(b.compare(Cond::Eq, b.load(string.payload, field::kCount), 1, Width::Bits32));
  env.require(b.compare(Cond::Below, index.value.payload, stringLength(env, string)));
  env.require(b.compare(Cond::Eq, stringLength(env, character.value), 1));
  env.call(helper::setByte, {string.payload, index.value.payload, firstByte(env, character.value)});
  env.consume(zend::op1(op));
  env.release({discard(env, character), discard(env, index)});
  return true;
}

bool translateStrlen(Env& env) {
  if (!expectedOf(env, zend::op1(*env.op), env.profile->op1).mayBe(types::String)) return false;
  const Input input = readAs(env, zend::op1(*env.op), env.profile->op1, types::String);
  finishWith(env, makeValue(env.b, types::Long, stringLength(env, input.value)),
             {discard(env, input)});
  return true;
}

}  // namespace tusk::translate
