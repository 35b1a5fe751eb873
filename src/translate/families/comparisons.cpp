#include <cstring>

#include "runtime/strings.h"
#include "runtime/values.h"
#include "translate/driver/control_flow.h"
#include "translate/families/families.h"
#include "translate/families/numbers.h"
#include "translate/families/strings.h"
#include "translate/families/truth.h"

namespace tusk::translate {
namespace {

using Label = Builder::Label;

// Brings `result` to the label if the condition holds, and else goes on.
void answerIf(Builder& b, Label& done, Instr* condition, int64_t result, double probability) {
  ir::Block* otherwise = b.branch(condition, probability);
  b.jump(done, {b.constant(result)});
  b.setBlock(otherwise);
}

Instr* answer(Builder& b, Label& done, Instr* result) {
  if (done.block == nullptr) return result;
  b.jump(done, {result});
  return b.bind(done);
}

Instr* decided(Env& env, Instr* answer) {
  env.require(env.b.compare(Cond::Ne, answer, runtime::kUndecided));
  return env.b.isNotZero(answer);
}

Instr* isTruthyKind(Env& env, const Value& value) {
  Builder& b = env.b;
  if (value.type.is(types::Long)) return b.isNotZero(value.payload);
  if (value.type.is(types::Array)) {
    return b.isNotZero(b.load(value.payload, field::kArrayCount));
  }
  if (value.type.is(types::String)) {
    Label done;
    Instr* length = stringLength(env, value);
    answerIf(b, done, b.compare(Cond::Above, length, 1), 1, 0.6);
    answerIf(b, done, b.isZero(length), 0, 0.7);
    return answer(b, done, b.compare(Cond::Ne, firstByte(env, value), '0', Width::Bits8));
  }
  if (value.type.is(types::Object)) {
    if (value.baseClass() != nullptr &&
        zend::handlersOf(*value.baseClass()) == &std_object_handlers) {
      return b.constant(1);
    }
    Instr* handlers = b.load(value.payload, field::kObjectHandlers);
    Instr* cast = b.load(handlers, field::kCastHandler);
    env.require(
        b.compare(Cond::Eq, cast, reinterpret_cast<int64_t>(zend_std_cast_object_tostring)));
    return b.constant(1);
  }
  return decided(env, env.call(helper::isTruthy, {wordOf(b, value), value.tag}));
}

Instr* areIdentical(Env& env, Input lhs, Input rhs) {
  Builder& b = env.b;
  if (!lhs.value.type.isSingle() || rhs.value.type.is(types::TagOnly) || rhs.operand.isConstant()) {
    if (rhs.value.type.isSingle()) std::swap(lhs, rhs);
  }
  const Type kind{lhs.value.type.bits()};
  if (!kind.mayBe(rhs.value.type)) return b.constant(0);
  if (kind.isSingle() && kind.is(types::TagOnly)) return hasType(b, rhs.value, kind);
  if (kind.is(types::TagOnly) || rhs.value.type.is(types::TagOnly)) {
    return b.compare(Cond::Eq, lhs.value.tag, rhs.value.tag, Width::Bits8);
  }
  const bool isEmptyArray = lhs.operand.isConstant() && kind.is(types::Array) &&
                            zend_hash_num_elements(Z_ARR_P(lhs.operand.literal)) == 0;
  if (!kind.isSingle() || (kind.is(types::Array) && !isEmptyArray)) {
    return decided(env, env.call(helper::areIdentical, {wordOf(b, lhs.value), lhs.value.tag,
                                                        wordOf(b, rhs.value), rhs.value.tag}));
  }
  Label done;
  answerIf(b, done, b.isZero(hasType(b, rhs.value, kind)), 0, 0.3);
  const Value other = narrow(b, rhs.value, kind);
  return answer(b, done,
                isEmptyArray             ? b.isZero(isTruthyKind(env, other))
                : kind.is(types::String) ? areIdenticalStrings(env, lhs.value, other)
                : kind.is(types::Double)
                    ? b.compareDoubles(Cond::Eq, lhs.value.payload, other.payload)
                    : b.compare(Cond::Eq, lhs.value.payload, other.payload));
}

Instr* compareNumbers(Env& env, Cond cond, const Value& lhs, const Value& rhs) {
  if (lhs.type.is(types::Long) && rhs.type.is(types::Long)) {
    return env.b.compare(cond, lhs.payload, rhs.payload);
  }
  return env.b.compareDoubles(cond, toDouble(env, lhs), toDouble(env, rhs));
}

bool isNonNumericLiteral(const Value& value) {
  const zend_string* string = value.constantString();
  return string != nullptr &&
         is_numeric_string(ZSTR_VAL(string), ZSTR_LEN(string), nullptr, nullptr, false) == 0;
}

Cond conditionOf(uint8_t opcode) {
  switch (opcode) {
    case ZEND_IS_NOT_EQUAL:
      return Cond::Ne;
    case ZEND_IS_SMALLER:
      return Cond::Lt;
    case ZEND_IS_SMALLER_OR_EQUAL:
      return Cond::Le;
    default:
      return Cond::Eq;
  }
}

// A `case` leaves its subject for the next one.
Drop discardSubject(Env& env, const Input& subject, bool isScalar) {
  if (zend::keepsOp1(*env.op)) return {makeValue(env.b, types::Null)};
  return isScalar ? discardScalar(env, subject) : discard(env, subject);
}

void finishComparingNumbers(Env& env, const Input& lhs, const Input& rhs, const Value& left,
                            const Value& right) {
  Builder& b = env.b;
  const uint8_t opcode = env.op->opcode;
  if (!left.type.is(types::Long) || !right.type.is(types::Long)) {
    // Operands behind a reference take the engine's general path, where NAN compares differently.
    if (opcode == ZEND_SPACESHIP || (lhs.outer.type | rhs.outer.type).mayBe(types::Reference)) {
      Instr* difference = b.emit(Op::FSub, {toDouble(env, left), toDouble(env, right)});
      env.require(b.compareDoubles(Cond::Eq, difference, difference), ExitReason::Miss, true);
    }
  }
  if (opcode != ZEND_SPACESHIP) {
    Instr* holds = compareNumbers(env, conditionOf(opcode), left, right);
    return finishTest(env, holds, {discardSubject(env, lhs, true), discardScalar(env, rhs)}, true);
  }
  Instr* order = b.emit(Op::Sub, {compareNumbers(env, Cond::Lt, right, left),
                                  compareNumbers(env, Cond::Lt, left, right)});
  finishWith(env, makeValue(b, types::Long, order),
             {discardScalar(env, lhs), discardScalar(env, rhs)});
}

Instr* areLooselyEqual(Env& env, const Input& lhs, const Input& rhs) {
  Builder& b = env.b;
  if (!lhs.value.type.is(types::String) || !rhs.value.type.is(types::String)) {
    return decided(env, env.call(helper::areLooselyEqual, {wordOf(b, lhs.value), lhs.value.tag,
                                                           wordOf(b, rhs.value), rhs.value.tag}));
  }
  if (isNonNumericLiteral(lhs.value) || isNonNumericLiteral(rhs.value)) {
    return areIdenticalStrings(env, lhs.value, rhs.value);
  }
  return b.isNotZero(
      env.call(helper::areLooselyEqualStrings, {lhs.value.payload, rhs.value.payload}));
}

}  // namespace

Instr* areIdenticalStrings(Env& env, const Value& lhs, const Value& rhs) {
  Builder& b = env.b;
  if (lhs.constantString() != nullptr && rhs.constantString() == nullptr) {
    return areIdenticalStrings(env, rhs, lhs);
  }
  const zend_string* literal = rhs.constantString();
  if (literal != nullptr && lhs.constantString() != nullptr) {
    return b.constant(zend_string_equals(literal, lhs.constantString()) ? 1 : 0);
  }
  Label done;
  Instr* sameLength = b.compare(Cond::Eq, stringLength(env, lhs), stringLength(env, rhs));
  if (literal != nullptr && ZSTR_LEN(literal) == 0) return sameLength;
  answerIf(b, done, b.isZero(sameLength), 0, 0.5);
  if (isCharacter(env, lhs) || isCharacter(env, rhs)) {
    return answer(b, done,
                  b.compare(Cond::Eq, firstByte(env, lhs), firstByte(env, rhs), Width::Bits8));
  }
  if (literal != nullptr && ZSTR_LEN(literal) <= 8) {
    // A string's block is a multiple of 8 bytes, so the whole word is there to load.
    uint64_t bytes = 0;
    std::memcpy(&bytes, ZSTR_VAL(literal), ZSTR_LEN(literal));
    const int spare = 64 - 8 * static_cast<int>(ZSTR_LEN(literal));
    Instr* word = b.load(lhs.payload, field::kStringFirstWord);
    return answer(
        b, done,
        b.compare(Cond::Eq, b.emit(Op::Shl, word, spare), static_cast<int64_t>(bytes << spare)));
  }
  answerIf(b, done, b.compare(Cond::Eq, lhs.payload, rhs.payload), 1, 0.5);
  return answer(b, done,
                b.isNotZero(env.call(helper::areIdenticalStrings, {lhs.payload, rhs.payload})));
}

Instr* isTruthy(Env& env, const Value& value, Type expected) {
  Builder& b = env.b;
  if (value.type.is(types::TagOnly)) return hasType(b, value, types::True);
  Label done;
  answerIf(b, done, hasType(b, value, types::TagOnly - types::True), 0, 0.4);
  Value rest = narrow(b, value, value.type - (types::TagOnly - types::True));
  if (expected.mayBe(types::True)) {
    answerIf(b, done, hasType(b, rest, types::True), 1, 0.5);
    rest = narrow(b, rest, rest.type - types::True);
  }
  if (const Type kind = (expected & rest.type) - types::TagOnly; kind.isSingle()) {
    env.require(hasType(b, rest, kind), ExitReason::Type);
    rest = narrow(b, rest, kind);
  }
  return answer(b, done, isTruthyKind(env, rest));
}

Instr* isSet(Env& env, const Value& value) {
  return hasType(env.b, value, types::Plain - types::Null);
}

Instr* isSetOrEmpty(Env& env, const Input& input) {
  if ((env.op->extended_value & ZEND_ISEMPTY) == 0) return isSet(env, input.value);
  return env.b.isZero(isTruthy(env, input.value, input.expected));
}

bool translateIdentity(Env& env) {
  const Input lhs = read(env, zend::op1(*env.op), env.profile->op1);
  const Input rhs = read(env, zend::op2(*env.op), env.profile->op2);
  Instr* identical = areIdentical(env, lhs, rhs);
  finishTest(env, env.op->opcode == ZEND_IS_NOT_IDENTICAL ? env.b.isZero(identical) : identical,
             {discardSubject(env, lhs, false), discard(env, rhs)},
             (lhs.value.type | rhs.value.type).is(types::Long));
  return true;
}

bool translateLooseComparison(Env& env) {
  const zend_op& op = *env.op;
  const Cond cond = conditionOf(op.opcode);
  const bool isEquality = op.opcode != ZEND_SPACESHIP && (cond == Cond::Eq || cond == Cond::Ne);
  const Type left = expectedOf(env, zend::op1(op), env.profile->op1);
  const Type right = expectedOf(env, zend::op2(op), env.profile->op2);
  const bool strings = (left | right).is(types::String);
  const bool numbers = isEquality ? (left | right).is(types::Number)
                                  : left.mayBe(types::Number) && right.mayBe(types::Number);
  if (!numbers && !strings &&
      !(isEquality && (left | right).is(types::Uncounted | types::String))) {
    return false;
  }
  const Input lhs = read(env, zend::op1(op), env.profile->op1);
  const Input rhs = read(env, zend::op2(op), env.profile->op2);
  if (numbers) {
    forEachKind(env, lhs.value, left & types::Number, lhs.expected, [&](const Value& first) {
      forEachKind(env, rhs.value, right & types::Number, rhs.expected, [&](const Value& second) {
        finishComparingNumbers(env, lhs, rhs, first, second);
      });
    });
  } else if (isEquality) {
    Instr* equal = areLooselyEqual(env, lhs, rhs);
    finishTest(env, cond == Cond::Ne ? env.b.isZero(equal) : equal,
               {discardSubject(env, lhs, false), discard(env, rhs)});
  } else {
    Instr* order = env.call(helper::compareStringsLoosely,
                            {env.requireType(lhs.value, types::String, left).payload,
                             env.requireType(rhs.value, types::String, right).payload});
    if (op.opcode == ZEND_SPACESHIP) {
      finishWith(env, makeValue(env.b, types::Long, order), {discard(env, lhs), discard(env, rhs)});
    } else {
      finishTest(env, env.b.compare(cond, order, int64_t{0}),
                 {discard(env, lhs), discard(env, rhs)});
    }
  }
  return true;
}

bool translateTypeCheck(Env& env) {
  // A closed resource is no resource.
  const bool asksForResource = env.op->extended_value == MAY_BE_RESOURCE;
  if (asksForResource &&
      expectedOf(env, zend::op1(*env.op), env.profile->op1).mayBe(types::Resource))
    return false;
  const Input input = asksForResource ? readAs(env, zend::op1(*env.op), env.profile->op1,
                                               types::Plain - types::Resource)
                                      : read(env, zend::op1(*env.op), env.profile->op1);
  const Type wanted = Type{static_cast<uint16_t>(env.op->extended_value)} & types::Plain;
  Instr* holds = hasType(env.b, input.value, wanted);
  if (!zend::isSmartBranch(*env.op) || !input.operand.isLocal() || holds->isConst()) {
    finishTest(env, holds, {discard(env, input)});
    return true;
  }
  // Each side of the branch learns the local's type.
  const bool jumpsIfTrue = (env.op->result_type & IS_SMART_BRANCH_JMPNZ) != 0;
  const Type onJump = jumpsIfTrue ? wanted : input.value.type - wanted;
  Path fallen = env.split(hasType(env.b, input.value, onJump), jumpProbability(env));
  env.refine(input.value, onJump);
  goTo(env, *zend::jumpTargetOf(*env.op));
  env.resume(std::move(fallen));
  env.refine(input.value, input.value.type - onJump);
  return true;
}

bool translateBool(Env& env) {
  const Input input = read(env, zend::op1(*env.op), env.profile->op1);
  Instr* truthy = isTruthy(env, input.value, input.expected);
  finishWith(env, makeBool(env.b, env.op->opcode == ZEND_BOOL ? truthy : env.b.isZero(truthy)),
             {discard(env, input)});
  return true;
}

}  // namespace tusk::translate
