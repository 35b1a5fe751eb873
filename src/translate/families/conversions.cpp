#include "translate/families/conversions.h"

#include "runtime/values.h"
#include "translate/families/arrays.h"
#include "translate/families/families.h"
#include "translate/families/numbers.h"
#include "translate/families/strings.h"

namespace tusk::translate {
namespace {

constexpr Type kCastsToLong = types::Number | types::Bool | types::Null | types::String;
// 8.5 warns about NAN, and an object gives its properties.
constexpr Type kCastsToArray =
    types::Array | types::Null | types::Bool | types::Long | types::String;

// Leaves doubles that are out of range, which wrap or warn, to the interpreter.
Instr* truncate(Env& env, Instr* number) {
  Instr* truncated = env.b.emit(Op::DoubleToInt, {number});
  env.require(env.b.compare(Cond::Ne, truncated, INT64_MIN), ExitReason::Miss, true);
  return truncated;
}

Instr* toLong(Env& env, const Value& value) {
  if (value.type.is(types::Long)) return value.payload;
  if (value.type.is(types::Double)) return truncate(env, value.payload);
  if (!value.type.is(types::String)) return env.b.constant(value.type.is(types::True) ? 1 : 0);
  Instr* number = env.call(helper::stringToLong, {value.payload});
  env.require(env.b.compare(Cond::Ne, number, INT64_MIN));
  return number;
}

// Takes over the value.
Value toArray(Env& env, const Value& value) {
  Builder& b = env.b;
  if (value.type.is(types::Array)) return value;
  if (value.type.is(types::Null)) {
    zval empty;
    ZVAL_EMPTY_ARRAY(&empty);
    return makeLiteral(b, empty);
  }
  Instr* array = env.call(helper::newPackedArray, {b.constant(1)});
  storeValue(b, b.load(array, field::kArrayData), field::kElement, value);
  setCounts(env, array, b.constant(1), b.constant(1));
  return makeFreshArray(b, array);
}

}  // namespace

Value nameOfType(Env& env, const Value& value) {
  if (!value.type.isSingle()) return stringAt(env, env.call(helper::nameOfTag, {value.tag}));
  return makeString(env.b, runtime::nameOfTag(value.type.lowestCode()));
}

bool translateCast(Env& env) {
  const Operand operand = zend::op1(*env.op);
  const Seen seen = env.profile->op1;
  const Type expected = expectedOf(env, operand, seen);
  const uint32_t code = env.op->extended_value;
  const Type target = code <= IS_OBJECT ? Type::ofCode(static_cast<int>(code)) : types::Bool;
  const auto convert = [&](Type kinds, const std::function<void(const Input&)>& finish) {
    const Input input = read(env, operand, seen);
    forEachKind(env, input.value, input.expected & kinds, input.expected, [&](const Value& value) {
      finish({operand, value, input.outer, value.type});
    });
  };
  if (target.is(types::Long) && expected.is(types::Bool)) {
    const Input input = readAs(env, operand, seen, types::Bool);
    finishWith(env, makeLong(env, hasType(env.b, input.value, types::True)),
               {discardScalar(env, input)});
  } else if (target.is(types::Long) && expected.is(kCastsToLong)) {
    convert(kCastsToLong, [&](const Input& input) {
      const Value number = makeLong(env, toLong(env, input.value));
      finishWith(env, number, {discard(env, input)});
    });
  } else if (target.is(types::Double) && expected.is(types::Number)) {
    convert(types::Number, [&](const Input& input) {
      const Value number = makeValue(env.b, target, toDouble(env, input.value));
      finishWith(env, number, {discard(env, input)});
    });
  } else if (target.is(types::String) && canBeString(expected)) {
    env.setResult(takeAsString(env, readForString(env, operand, seen)));
  } else if (target.is(types::Array) && expected != types::Array && expected.is(kCastsToArray)) {
    convert(kCastsToArray,
            [&](const Input& input) { env.setResult(toArray(env, take(env, input))); });
  } else if (target.is(types::Array | types::Object) && expected.mayBe(target)) {
    env.setResult(take(env, readAs(env, operand, seen, target)));
  } else {
    return false;
  }
  return true;
}

bool translateGetType(Env& env) {
  constexpr Type kNamed = types::Plain - types::Resource;
  const Operand operand = zend::op1(*env.op);
  if (!expectedOf(env, operand, env.profile->op1).is(kNamed)) return false;
  const Input input = readAs(env, operand, env.profile->op1, kNamed);
  const Value name = nameOfType(env, input.value);
  finishWith(env, name, {discard(env, input)});
  return true;
}

}  // namespace tusk::translate
