#include "translate/families/builtins.h"

#include <algorithm>

#include "translate/driver/control_flow.h"
#include "translate/families/arrays.h"
#include "translate/families/families.h"
#include "translate/families/numbers.h"
#include "translate/families/strings.h"
#include "translate/state/bindings.h"
#include "translate/state/frames.h"
#include "translate/state/lookups.h"
#include "zend/builtins.h"

namespace tusk::translate {
namespace {

// An intrinsic borrows its arguments, may guard, and returns an owned result.
using Arguments = std::span<const Value>;
using Compute = Value (*)(Env&, Arguments);

struct Intrinsic {
  std::string_view name;
  Compute compute;
  size_t count;
  std::array<Type, 3> parameters;
};

Value makeDouble(Env& env, Instr* payload) { return makeValue(env.b, types::Double, payload); }

template <uint16_t Kinds>
Value isKind(Env& env, Arguments args) {
  return makeBool(env.b, hasType(env.b, args[0], Type{Kinds}));
}

Value identity(Env& env, Arguments args) {
  retain(env.b, args[0]);
  return args[0];
}

Value length(Env& env, Arguments args) { return makeLong(env, stringLength(env, args[0])); }
Value count(Env& env, Arguments args) { return makeLong(env, elementCount(env, args[0])); }

Value ord(Env& env, Arguments args) {
  // 8.5 deprecates any other length.
  if (zend::kDeprecatesOddCharacters)
    env.require(env.b.compare(Cond::Eq, stringLength(env, args[0]), 1));
  return makeLong(env, firstByte(env, args[0]));
}

Value chr(Env& env, Arguments args) {
  if (zend::kDeprecatesOddCharacters) env.require(env.b.compare(Cond::Below, args[0].payload, 256));
  return makeCharacter(env, env.b.emit(Op::And, args[0].payload, 0xff));
}

Value absOfLong(Env& env, Arguments args) {
  Builder& b = env.b;
  Instr* value = args[0].payload;
  Instr* negated = env.checked(Op::Sub, b.constant(0), value);
  return makeLong(env,
                  b.emit(Op::Select, {b.compare(Cond::Lt, value, int64_t{0}), negated, value}));
}

Value absOfDouble(Env& env, Arguments args) {
  return makeDouble(env, env.b.emit(Op::FAbs, {args[0].payload}));
}

Value squareRoot(Env& env, Arguments args) {
  return requireNotNan(env, env.b.emit(Op::FSqrt, {toDouble(env, args[0])}));
}

template <const Helper& Function>
Value throughLibm(Env& env, Arguments args) {
  return requireNotNan(env, env.call(Function, {toDouble(env, args[0])}));
}

Value asDouble(Env& env, Arguments args) { return makeDouble(env, toDouble(env, args[0])); }

template <Cond Keeps>
Value pickLong(Env& env, Arguments args) {
  Instr* best = args[0].payload;
  for (const Value& other : args.subspan(1)) {
    best = env.b.emit(Op::Select, {env.b.compare(Keeps, best, other.payload), best, other.payload});
  }
  return makeLong(env, best);
}

Value intdiv(Env& env, Arguments args) {
  env.require(env.b.compare(Cond::Above, env.b.add(args[1].payload, 1), 1));
  return makeLong(env, env.b.emit(Op::Div, {args[0].payload, args[1].payload}));
}

Value substr(Env& env, Arguments args) {
  Instr* length = args.size() == 3 && args[2].type.is(types::Long) ? args[2].payload
                                                                   : env.b.constant(INT64_MAX);
  return makePair(env.b, env.call(helper::substring, {args[0].payload, args[1].payload, length}),
                  types::String);
}

Instr* search(Env& env, Arguments args) {
  Instr* offset = args.size() == 3 ? args[2].payload : env.b.constant(0);
  if (args.size() == 3)
    env.require(env.b.compare(Cond::BelowEq, offset, stringLength(env, args[0])));
  return env.call(helper::findSubstring, {args[0].payload, args[1].payload, offset});
}

Value strpos(Env& env, Arguments args) {
  Builder& b = env.b;
  Instr* position = search(env, args);
  Instr* tag = b.emit(Op::Select, {b.compare(Cond::Lt, position, int64_t{0}), b.constant(IS_FALSE),
                                   b.constant(IS_LONG)});
  return {position, tag, types::Long | types::False};
}

Value strContains(Env& env, Arguments args) {
  return makeBool(env.b, env.b.compare(Cond::Ge, search(env, args), int64_t{0}));
}

template <const Helper& Test>
Value testStrings(Env& env, Arguments args) {
  return makeBool(env.b, env.b.isNotZero(env.call(Test, {args[0].payload, args[1].payload})));
}

Value strtolower(Env& env, Arguments args) {
  return stringAt(env, env.call(helper::toLowercase, {args[0].payload}));
}

Value keyExists(Env& env, Arguments args) {
  return makeBool(
      env.b, holdsElement(env, findElement(env, args[1].payload, {}, args[0], Missing::Expected)));
}

Value inArrayStrictly(Env& env, Arguments args) {
  return makeBool(
      env.b, env.b.isNotZero(env.call(helper::containsIdentical,
                                      {args[1].payload, wordOf(env.b, args[0]), args[0].tag})));
}

Value objectId(Env& env, Arguments args) {
  return makeLong(env, env.b.load(args[0].payload, field::kObjectHandle));
}

using types::Array, types::Double, types::Long, types::Plain, types::String;

// clang-format off
constexpr Intrinsic kIntrinsics[] = {
    {"is_null", isKind<types::Null.bits()>, 1, {Plain}},
    {"is_bool", isKind<types::Bool.bits()>, 1, {Plain}},
    {"is_int", isKind<Long.bits()>, 1, {Plain}},
    {"is_integer", isKind<Long.bits()>, 1, {Plain}},
    {"is_float", isKind<Double.bits()>, 1, {Plain}},
    {"is_string", isKind<String.bits()>, 1, {Plain}},
    {"is_array", isKind<Array.bits()>, 1, {Plain}},
    {"is_object", isKind<types::Object.bits()>, 1, {Plain}},
    {"is_scalar", isKind<(types::Bool | types::Number | String).bits()>, 1, {Plain}},
    {"is_numeric", isKind<types::Number.bits()>, 1, {Plain - String}},
    {"is_iterable", isKind<Array.bits()>, 1, {Plain - types::Object}},
    {"is_countable", isKind<Array.bits()>, 1, {Plain - types::Object}},
    {"intval", identity, 1, {Long}},
    {"strval", identity, 1, {String}},
    {"strlen", length, 1, {String}},
    {"count", count, 1, {Array}},
    {"sizeof", count, 1, {Array}},
    {"ord", ord, 1, {String}},
    {"chr", chr, 1, {Long}},
    {"abs", absOfLong, 1, {Long}},
    {"abs", absOfDouble, 1, {Double}},
    {"sqrt", squareRoot, 1, {Double}},
    {"sqrt", squareRoot, 1, {Long}},
    {"floor", throughLibm<helper::roundDown>, 1, {Double}},
    {"floor", asDouble, 1, {Long}},
    {"ceil", throughLibm<helper::roundUp>, 1, {Double}},
    {"ceil", asDouble, 1, {Long}},
    {"sin", throughLibm<helper::sine>, 1, {Double}},
    {"cos", throughLibm<helper::cosine>, 1, {Double}},
    {"exp", throughLibm<helper::exponential>, 1, {Double}},
    {"log", throughLibm<helper::logarithm>, 1, {Double}},
    {"min", pickLong<Cond::Le>, 2, {Long, Long}},
    {"min", pickLong<Cond::Le>, 3, {Long, Long, Long}},
    {"max", pickLong<Cond::Ge>, 2, {Long, Long}},
    {"max", pickLong<Cond::Ge>, 3, {Long, Long, Long}},
    {"intdiv", intdiv, 2, {Long, Long}},
    {"substr", substr, 2, {String, Long}},
    {"substr", substr, 3, {String, Long, Long}},
    {"substr", substr, 3, {String, Long, types::Null}},
    {"strpos", strpos, 2, {String, String}},
    {"strpos", strpos, 3, {String, String, Long}},
    {"str_contains", strContains, 2, {String, String}},
    {"str_starts_with", testStrings<helper::startsWith>, 2, {String, String}},
    {"str_ends_with", testStrings<helper::endsWith>, 2, {String, String}},
    {"strtolower", strtolower, 1, {String}},
    {"array_key_exists", keyExists, 2, {Long | String, Array}},
    {"in_array", inArrayStrictly, 3, {Plain - Array, Array, types::True}},
    {"spl_object_id", objectId, 1, {types::Object}},
};
// clang-format on

// Takes the first form that fits the kinds expected, and guards the arguments for it.
std::optional<Value> computeIntrinsic(Env& env, const zend_function& function,
                                      std::span<Value> args, std::span<const Type> expected) {
  if (zend::isDisputed(&function) || function.common.scope != nullptr) return std::nullopt;
  for (const Intrinsic& intrinsic : kIntrinsics) {
    if (intrinsic.name != zend::view(function.common.function_name) ||
        intrinsic.count != args.size() ||
        !std::ranges::equal(expected, std::span{intrinsic.parameters}.first(args.size()),
                            &Type::is)) {
      continue;
    }
    for (size_t i = 0; i < args.size(); ++i)
      args[i] = env.requireType(args[i], intrinsic.parameters[i], {});
    return env.b.reachable() ? intrinsic.compute(env, args) : makeValue(env.b, types::Null);
  }
  return std::nullopt;
}

// An unused result is released after the arguments.
void finish(Env& env, const Value& result, std::vector<Drop> drops, bool mayHaveThrown = false) {
  env.setResult(result);
  if (!zend::resultOf(*env.op).isSlot()) drops.push_back({result});
  env.release(drops, mayHaveThrown);
}

// A destructor's backtrace shows a frameless call with its operands, until one of them is unset.
void releaseFramelessOperand(Env& env, Operand operand, const Value& value) {
  env.releaseOne({value}, ExitKind::Stay);
  env.setSlot(operand.offset, makeValue(env.b, types::Undef));
}

}  // namespace

bool callWithoutFrame(Env& env) {
  const Frame& callee = *env.state.stack.back().frame;
  if (callee.passed > 3 || env.profile->misses > 0) return false;
  std::vector<Value> args;
  std::vector<Type> expected;
  for (uint32_t i = 0; i < callee.passed; ++i) {
    Slot& slot = env.state.slot(env.state.stack.size() - 1, zend::slotOffset(i), types::Stored);
    env.state.load(env.b, slot);
    args.push_back(slot.value);
    expected.push_back(slot.value.type - types::Undef);
  }
  const std::optional<Value> result = computeIntrinsic(env, *callee.signature, args, expected);
  if (!result) return false;
  env.state.pop();
  std::vector<Drop> drops;
  for (const Value& argument : args) drops.push_back({argument});
  finish(env, *result, drops);
  return true;
}

bool translateFramelessJump(Env& env) {
  const zend_op& op = *env.op;
  if (env.profile->names.isInNamespace || env.profile->misses > 0) return false;
  requireGlobalCallee(env, Z_STR_P(zend::op1(op).literal), nullptr);
  goTo(env, *zend::jumpTargetOf(op));
  return true;
}

bool translateFramelessCall(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const size_t count = op.opcode - ZEND_FRAMELESS_ICALL_0;
  std::vector<Input> inputs{read(env, zend::op1(op), env.profile->op1)};
  if (count > 1) inputs.push_back(read(env, zend::op2(op), env.profile->op2));
  if (count > 2) inputs.push_back(read(env, zend::opData(op), env.profile->data));
  std::vector<Value> args;
  std::vector<Type> expected;
  for (const Input& input : inputs) {
    args.push_back(input.value);
    expected.push_back(input.expected);
  }
  std::vector<Drop> drops;
  if (const std::optional<Value> result =
          computeIntrinsic(env, *zend::framelessFunction(op), args, expected)) {
    const bool mayDestruct = std::ranges::any_of(inputs, [](const Input& input) {
      return input.operand.isTemporary() && input.outer.mayHaveDestructor();
    });
    for (const Input& input : inputs) {
      if (!mayDestruct) {
        drops.push_back(discard(env, input));
      } else if (input.operand.isTemporary()) {
        releaseFramelessOperand(env, input.operand, input.outer);
      }
    }
    for (const Input& input : inputs) env.consume(input.operand);
    finish(env, *result, drops, mayDestruct);
    return true;
  }

  // The function gets pointers to the operands, which a backtrace reads too.
  std::array<Instr*, 3> pointers{b.constant(0), b.constant(0), b.constant(0)};
  for (size_t i = 0; i < count; ++i) {
    const Input& input = inputs[i];
    if (input.outer.type.mayBe(types::Reference)) return false;
    pointers[i] = input.operand.isConstant() ? b.pointer(input.operand.literal)
                                             : b.add(env.frame().address, input.operand.offset);
  }
  if (!zend::resultOf(op).isTemporary()) return false;
  env.setResult(makeValue(b, types::Null));
  env.call(Helper::framelessBuiltin(zend::framelessHandler(op)),
           {b.add(env.frame().address, op.result.var), pointers[0], pointers[1], pointers[2]});
  env.state.drop(env.activation->depth, op.result.var);
  for (const Input& input : inputs) {
    if (!input.operand.isTemporary()) continue;
    // It may have converted the argument in place.
    env.state.drop(env.activation->depth, input.operand.offset);
    env.state.load(b, env.slot(input.operand));
    Value value = env.slot(input.operand).value;
    if (!input.value.mayHaveDestructor()) value.type = types::Uncounted | types::String;
    releaseFramelessOperand(env, input.operand, value);
  }
  env.release(drops, true);
  for (const Input& input : inputs) env.consume(input.operand);
  return true;
}

}  // namespace tusk::translate
