
#include "translate/driver/control_flow.h"
#include "translate/families/families.h"
#include "translate/families/numbers.h"
#include "translate/families/strings.h"
#include "translate/families/truth.h"

namespace tusk::translate {
namespace {

void computeOnDoubles(Env& env, uint8_t opcode, const Value& lhs, const Value& rhs,
                      const Finish& finish) {
  constexpr Op kOps[] = {Op::FAdd, Op::FSub, Op::FMul, Op::FDiv};
  Builder& b = env.b;
  Instr* right = toDouble(env, rhs);
  if (opcode == ZEND_DIV) {
    env.require(b.compareDoubles(Cond::Ne, right, b.unit().constantDouble(0)), ExitReason::Miss,
                true);
  }
  finish(makeValue(b, types::Double, b.emit(kOps[opcode - ZEND_ADD], {toDouble(env, lhs), right})));
}

// Whether the opline's own result has been seen to have this type.
bool hasYielded(const Env& env, Type type) {
  return env.op->opcode <= ZEND_DIV && env.profile->element.content().mayBe(type);
}

void finishAsLongOrDouble(Env& env, uint8_t opcode, const Value& lhs, const Value& rhs,
                          Instr* staysLong, Op operation, const Finish& finish) {
  Path inexact = env.split(staysLong, 0.5, true);
  if (env.b.reachable()) finish(makeLong(env, env.b.emit(operation, {lhs.payload, rhs.payload})));
  goToNext(env);
  env.resume(std::move(inexact));
  if (env.b.reachable()) computeOnDoubles(env, opcode, lhs, rhs, finish);
}

// Zero throws, and -1 can overflow.
void requireOrdinaryDivisor(Env& env, Instr* divisor) {
  env.require(env.b.compare(Cond::Above, env.b.add(divisor, 1), 1));
}

void computeOnLongs(Env& env, uint8_t opcode, const Value& lhs, const Value& rhs,
                    const Finish& finish) {
  Builder& b = env.b;
  const auto plain = [&](Op op) { finish(makeLong(env, b.emit(op, {lhs.payload, rhs.payload}))); };
  const auto overflowing = [&](Op op, Op overflows) {
    if (!hasYielded(env, types::Double)) {
      return finish(makeLong(env, env.checked(op, lhs.payload, rhs.payload)));
    }
    Instr* fits = b.isZero(b.emit(overflows, {lhs.payload, rhs.payload}));
    finishAsLongOrDouble(env, opcode, lhs, rhs, fits, op, finish);
  };
  switch (opcode) {
    case ZEND_ADD:
      return overflowing(Op::Add, Op::AddOverflows);
    case ZEND_SUB:
      return overflowing(Op::Sub, Op::SubOverflows);
    case ZEND_MUL:
      return overflowing(Op::Mul, Op::MulOverflows);
    case ZEND_DIV:
      requireOrdinaryDivisor(env, rhs.payload);
      return finishAsLongOrDouble(env, opcode, lhs, rhs,
                                  b.isZero(b.emit(Op::Mod, {lhs.payload, rhs.payload})), Op::Div,
                                  finish);
    case ZEND_MOD:
      requireOrdinaryDivisor(env, rhs.payload);
      return plain(Op::Mod);
    case ZEND_SL:
    case ZEND_SR:
      env.require(b.compare(Cond::Below, rhs.payload, 64), ExitReason::Miss, true);
      return plain(opcode == ZEND_SL ? Op::Shl : Op::Sar);
    default:
      return plain(opcode == ZEND_BW_OR ? Op::Or : opcode == ZEND_BW_AND ? Op::And : Op::Xor);
  }
}

bool uniteArrays(Env& env) {
  const Input lhs = readAs(env, zend::op1(*env.op), env.profile->op1, types::Array);
  const Input rhs = readAs(env, zend::op2(*env.op), env.profile->op2, types::Array);
  Instr* united = env.call(helper::uniteArrays, {lhs.value.payload, rhs.value.payload});
  finishWith(env, makeFreshArray(env.b, united), {discard(env, lhs), discard(env, rhs)});
  return true;
}

constexpr Type kCountsAsLong = types::Null | types::Bool;

bool mayBeOperand(Type expected, Type operands) {
  return expected.mayBe(operands) || (!expected.isEmpty() && expected.is(kCountsAsLong));
}

// Null and booleans are 0 and 1, without a warning.
Input asNumber(Env& env, Input input) {
  if (!input.expected.mayBe(kCountsAsLong) || !input.expected.is(kCountsAsLong | types::Long))
    return input;
  Builder& b = env.b;
  const Value value = env.requireType(input.value, input.expected | kCountsAsLong, input.expected);
  input.value = makeLong(env, b.emit(Op::Select, {hasType(b, value, types::Long), value.payload,
                                                  hasType(b, value, types::True)}));
  input.expected = types::Long;
  return input;
}

}  // namespace

Instr* toDouble(Env& env, const Value& number) {
  return number.type.is(types::Double) ? number.payload
                                       : env.b.emit(Op::IntToDouble, {number.payload});
}

Value requireNotNan(Env& env, Instr* result) {
  env.require(env.b.compareDoubles(Cond::Eq, result, result), ExitReason::Miss, true);
  return makeValue(env.b, types::Double, result);
}

bool canCompute(uint8_t opcode, Type lhs, Type rhs) {
  if (opcode < ZEND_ADD || opcode > ZEND_BW_XOR || opcode == ZEND_CONCAT) return false;
  const Type operands = opcode <= ZEND_DIV ? types::Number : types::Long;
  return lhs.mayBe(operands) && mayBeOperand(rhs, operands);
}

void computeBinary(Env& env, uint8_t opcode, const Input& first, const Input& second,
                   const Finish& finish) {
  const Input lhs = asNumber(env, first);
  const Input rhs = asNumber(env, second);
  const Type operands = opcode <= ZEND_DIV ? types::Number : types::Long;
  const auto kindsOf = [&](const Input& input) {
    return input.expected.mayBe(operands) ? input.expected & operands : types::Long;
  };
  forEachKind(env, lhs.value, kindsOf(lhs), lhs.expected, [&](const Value& left) {
    forEachKind(env, rhs.value, kindsOf(rhs), rhs.expected, [&](const Value& right) {
      const bool longs = left.type.is(types::Long) && right.type.is(types::Long);
      (longs ? computeOnLongs : computeOnDoubles)(env, opcode, left, right, finish);
    });
  });
}

bool translateBinary(Env& env) {
  const zend_op& op = *env.op;
  const Type left = expectedOf(env, zend::op1(op), env.profile->op1);
  const Type right = expectedOf(env, zend::op2(op), env.profile->op2);
  if (op.opcode == ZEND_ADD && (left | right) == types::Array) return uniteArrays(env);
  if (!canCompute(op.opcode, left.is(kCountsAsLong) ? types::Long : left, right)) return false;
  const Input lhs = read(env, zend::op1(op), env.profile->op1);
  const Input rhs = read(env, zend::op2(op), env.profile->op2);
  computeBinary(env, op.opcode, lhs, rhs, [&](const Value& result) {
    finishWith(env, result, {discardScalar(env, lhs), discardScalar(env, rhs)});
  });
  return true;
}

bool translatePower(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const Type bases = expectedOf(env, zend::op1(op), env.profile->op1);
  const Type exponents = expectedOf(env, zend::op2(op), env.profile->op2);
  const zval* literal = zend::op2(op).literal;
  const bool squares = literal != nullptr && Z_TYPE_P(literal) == IS_LONG && Z_LVAL_P(literal) == 2;
  const bool onLongs = bases.is(types::Long) && exponents.is(types::Long);
  if (!bases.isSingle() || !exponents.isSingle() || !(bases | exponents).is(types::Number) ||
      (onLongs && !squares))
    return false;
  const Input base = readAs(env, zend::op1(op), env.profile->op1, bases);
  const Input exponent = readAs(env, zend::op2(op), env.profile->op2, exponents);
  Value result;
  if (onLongs) {
    result = makeLong(env, env.checked(Op::Mul, base.value.payload, base.value.payload));
  } else {
    Instr* left = toDouble(env, base.value);
    // 8.5 deprecates negative powers of zero.
    if (!squares)
      env.require(b.compareDoubles(Cond::Ne, left, b.unit().constantDouble(0)), ExitReason::Miss,
                  true);
    result = requireNotNan(env, env.call(helper::power, {left, toDouble(env, exponent.value)}));
  }
  finishWith(env, result, {discardScalar(env, base), discardScalar(env, exponent)});
  return true;
}

bool translateBitwiseNot(Env& env) {
  if (!expectedOf(env, zend::op1(*env.op), env.profile->op1).mayBe(types::Long)) return false;
  const Input input = readAs(env, zend::op1(*env.op), env.profile->op1, types::Long);
  finishWith(env, makeLong(env, env.b.emit(Op::Xor, input.value.payload, -1)),
             {discard(env, input)});
  return true;
}

}  // namespace tusk::translate
