#include "translate/families/intrinsics.h"

#include <algorithm>
#include <cctype>

#include "runtime/string_builtins.h"
#include "runtime/values.h"
#include "translate/families/arrays.h"
#include "translate/families/conversions.h"
#include "translate/families/numbers.h"
#include "translate/families/strings.h"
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
  std::array<Type, kMostIntrinsicArguments> parameters;
  bool (*suits)(Arguments) = nullptr;  // Any further condition.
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

// Versions differ in which of two equal numbers they pick, and in what they make of NAN.
template <bool PicksLess>
Value pickDouble(Env& env, Arguments args) {
  Builder& b = env.b;
  Instr* firstIsLess = b.compareDoubles(Cond::Lt, args[0].payload, args[1].payload);
  Instr* secondIsLess = b.compareDoubles(Cond::Lt, args[1].payload, args[0].payload);
  Instr* first = wordOf(b, args[0]);
  Instr* second = wordOf(b, args[1]);
  env.require(b.emit(
      Op::Or, {b.emit(Op::Or, {firstIsLess, secondIsLess}), b.compare(Cond::Eq, first, second)}));
  return makeDouble(
      env, b.emit(Op::BitsToDouble,
                  {b.emit(Op::Select, {PicksLess ? firstIsLess : secondIsLess, first, second})}));
}

Value intdiv(Env& env, Arguments args) {
  env.require(env.b.compare(Cond::Above, env.b.add(args[1].payload, 1), 1));
  return makeLong(env, env.b.emit(Op::Div, {args[0].payload, args[1].payload}));
}

Instr* numberOr(Env& env, Arguments args, size_t index, int64_t absent) {
  const bool isGiven = index < args.size() && args[index].type.is(types::Long);
  return isGiven ? args[index].payload : env.b.constant(absent);
}

Value substr(Env& env, Arguments args) {
  Instr* length = numberOr(env, args, 2, INT64_MAX);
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

template <const Helper& Conversion>
Value changeCase(Env& env, Arguments args) {
  return stringAt(env, env.call(Conversion, {args[0].payload}));
}

void requireNotEmpty(Env& env, const Value& string) {
  env.require(env.b.isNotZero(stringLength(env, string)));
}

Value unlessDeclined(Env& env, Instr* call) {
  const Value result = makePair(env.b, call, types::String);
  env.requireSuccess(env.b.isNotZero(call));
  return result;
}

std::optional<runtime::CharacterSet> constantSet(const Value& list) {
  const zend_string* text = list.constantString();
  return text != nullptr ? runtime::CharacterSet::of(zend::view(text)) : std::nullopt;
}

std::optional<runtime::CharacterSet> trimmedSet(Arguments args) {
  using namespace std::literals;
  if (args.size() == 1) return runtime::CharacterSet::of(" \n\r\t\v\0"sv);
  const zend_string* list = args[1].constantString();
  const bool mayBeRange = list == nullptr || zend::view(list).find("..") != std::string_view::npos;
  return mayBeRange ? std::nullopt : constantSet(args[1]);
}

bool hasTrimmedSet(Arguments args) { return trimmedSet(args).has_value(); }

template <uint32_t Sides>
Value trim(Env& env, Arguments args) {
  Builder& b = env.b;
  const runtime::CharacterSet set = *trimmedSet(args);
  return makePair(b,
                  env.call(helper::trimCharacters,
                           {args[0].payload, b.constant(static_cast<int64_t>(set.low)),
                            b.constant(static_cast<int64_t>(set.high)), b.constant(Sides)}),
                  types::String);
}

template <bool IsInSet>
Value span(Env& env, Arguments args) {
  Builder& b = env.b;
  // 8.2 takes an empty list for a NUL.
  requireNotEmpty(env, args[1]);
  Instr* offset = numberOr(env, args, 2, 0);
  Instr* length = numberOr(env, args, 3, INT64_MAX);
  const std::optional<runtime::CharacterSet> set = constantSet(args[1]);
  if (!set) {
    return makeLong(env, env.call(helper::spanInList, {args[0].payload, args[1].payload, offset,
                                                       length, b.constant(IsInSet)}));
  }
  return makeLong(
      env, env.call(helper::spanInSet, {args[0].payload, b.constant(static_cast<int64_t>(set->low)),
                                        b.constant(static_cast<int64_t>(set->high)), offset, length,
                                        b.constant(IsInSet)}));
}

Value substrCount(Env& env, Arguments args) {
  requireNotEmpty(env, args[1]);
  return makeLong(env, env.call(helper::countSubstrings, {args[0].payload, args[1].payload}));
}

Value explode(Env& env, Arguments args) {
  requireNotEmpty(env, args[0]);
  return makeFreshArray(env.b, env.call(helper::splitString, {args[0].payload, args[1].payload}));
}

Value strReplace(Env& env, Arguments args) {
  return unlessDeclined(env, env.call(helper::replaceSubstrings,
                                      {args[0].payload, args[1].payload, args[2].payload}));
}

Value htmlSpecialChars(Env& env, Arguments args) {
  constexpr int64_t kDefaultFlags = 11;  // ENT_QUOTES | ENT_SUBSTITUTE
  Instr* charset = args.size() > 2 ? args[2].payload : env.b.constant(0);
  return unlessDeclined(
      env, env.call(helper::escapeHtml,
                    {args[0].payload, numberOr(env, args, 1, kDefaultFlags), charset}));
}

// Whether the format has just a %s, or for an integer a %d, for each argument in turn.
bool hasPlainFormat(Arguments args) {
  if (args[0].constantString() == nullptr) return false;
  std::string_view rest = zend::view(args[0].constantString());
  for (const Value& argument : args.subspan(1)) {
    rest.remove_prefix(std::min(rest.find('%'), rest.size()));
    if (!rest.starts_with("%s") && !(rest.starts_with("%d") && argument.type.is(types::Long)))
      return false;
    rest.remove_prefix(2);
  }
  return rest.find('%') == std::string_view::npos;
}

Value sprintf(Env& env, Arguments args) {
  Builder& b = env.b;
  std::array<Instr*, 3> values{b.constant(0), b.constant(0), b.constant(0)};
  Instr* integers = b.constant(0);
  for (size_t i = 0; i + 1 < args.size(); ++i) {
    values.at(i) = args[i + 1].payload;
    Instr* bit = b.emit(Op::Shl, hasType(b, args[i + 1], types::Long), static_cast<int64_t>(i));
    integers = b.emit(Op::Or, {integers, bit});
  }
  return unlessDeclined(env, env.call(helper::fillFormat, {args[0].payload, integers, values[0],
                                                           values[1], values[2]}));
}

template <const Helper& Order>
Value compareStrings(Env& env, Arguments args) {
  return makeLong(env, env.call(Order, {args[0].payload, args[1].payload}));
}

Value strncmp(Env& env, Arguments args) {
  env.require(env.b.compare(Cond::Ge, args[2].payload, int64_t{0}));
  return makeLong(env, env.call(helper::compareFirstBytes,
                                {args[0].payload, args[1].payload, args[2].payload}));
}

Value isNumeric(Env& env, Arguments args) {
  Builder& b = env.b;
  Builder::Label done;
  ir::Block* other = b.branch(hasType(b, args[0], types::String), 0.7);
  b.jump(done, {b.isNotZero(env.call(helper::isNumericString, {wordOf(b, args[0])}))});
  b.setBlock(other);
  b.jump(done, {hasType(b, args[0], types::Number)});
  return makeBool(b, b.bind(done));
}

template <int (*Test)(int)>
Value ctype(Env& env, Arguments args) {
  Instr* test = env.b.pointer(reinterpret_cast<const void*>(Test));
  return makeBool(env.b, env.b.isNotZero(env.call(helper::consistsOf, {args[0].payload, test})));
}

Value getClass(Env& env, Arguments args) {
  const Value name = nameOfClass(env, classOf(env, args[0]));
  retain(env.b, name);
  return name;
}

Value methodExists(Env& env, Arguments args) {
  Instr* answer = env.call(helper::hasMethod, {args[0].payload, args[1].payload});
  env.require(env.b.compare(Cond::Ne, answer, runtime::kUndecided));
  return makeBool(env.b, env.b.isNotZero(answer));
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

Value inArrayLoosely(Env& env, Arguments args) {
  Instr* answer = env.call(helper::containsString, {args[1].payload, args[0].payload});
  env.require(env.b.compare(Cond::Ne, answer, runtime::kUndecided));
  return makeBool(env.b, env.b.isNotZero(answer));
}

Value current(Env& env, Arguments args) {
  return makePair(env.b, env.call(helper::currentElement, {args[0].payload}), types::Plain);
}

template <const Helper& Choice>
Value pickKey(Env& env, Arguments args) {
  return makePair(env.b, env.call(Choice, {args[0].payload}),
                  types::Long | types::String | types::Null);
}

Value getType(Env& env, Arguments args) { return nameOfType(env, args[0]); }

Value objectId(Env& env, Arguments args) {
  return makeLong(env, env.b.load(args[0].payload, field::kObjectHandle));
}

using runtime::kTrimsLeft, runtime::kTrimsRight;
using types::Array, types::Double, types::Long, types::Null, types::Plain, types::String;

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
    {"is_numeric", isNumeric, 1, {Plain}},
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
    {"min", pickDouble<true>, 2, {Double, Double}},
    {"max", pickDouble<false>, 2, {Double, Double}},
    {"intdiv", intdiv, 2, {Long, Long}},
    {"substr", substr, 2, {String, Long}},
    {"substr", substr, 3, {String, Long, Long}},
    {"substr", substr, 3, {String, Long, Null}},
    {"strpos", strpos, 2, {String, String}},
    {"strpos", strpos, 3, {String, String, Long}},
    {"str_contains", strContains, 2, {String, String}},
    {"str_starts_with", testStrings<helper::startsWith>, 2, {String, String}},
    {"str_ends_with", testStrings<helper::endsWith>, 2, {String, String}},
    {"strtolower", changeCase<helper::toLowercase>, 1, {String}},
    {"strtoupper", changeCase<helper::toUppercase>, 1, {String}},
    {"trim", trim<kTrimsLeft | kTrimsRight>, 1, {String}},
    {"trim", trim<kTrimsLeft | kTrimsRight>, 2, {String, String}, hasTrimmedSet},
    {"ltrim", trim<kTrimsLeft>, 1, {String}},
    {"ltrim", trim<kTrimsLeft>, 2, {String, String}, hasTrimmedSet},
    {"rtrim", trim<kTrimsRight>, 1, {String}},
    {"rtrim", trim<kTrimsRight>, 2, {String, String}, hasTrimmedSet},
    {"strspn", span<true>, 2, {String, String}},
    {"strspn", span<true>, 3, {String, String, Long}},
    {"strspn", span<true>, 4, {String, String, Long, Long}},
    {"strspn", span<true>, 4, {String, String, Long, Null}},
    {"strcspn", span<false>, 2, {String, String}},
    {"strcspn", span<false>, 3, {String, String, Long}},
    {"strcspn", span<false>, 4, {String, String, Long, Long}},
    {"strcspn", span<false>, 4, {String, String, Long, Null}},
    {"substr_count", substrCount, 2, {String, String}},
    {"explode", explode, 2, {String, String}},
    {"str_replace", strReplace, 3, {String, String, String}},
    {"htmlspecialchars", htmlSpecialChars, 1, {String}},
    {"htmlspecialchars", htmlSpecialChars, 2, {String, Long}},
    {"htmlspecialchars", htmlSpecialChars, 3, {String, Long, String}},
    {"htmlspecialchars", htmlSpecialChars, 4, {String, Long, String, types::True}},
    {"sprintf", sprintf, 2, {String, Long | String}, hasPlainFormat},
    {"sprintf", sprintf, 3, {String, Long | String, Long | String}, hasPlainFormat},
    {"sprintf", sprintf, 4, {String, Long | String, Long | String, Long | String}, hasPlainFormat},
    {"strcmp", compareStrings<helper::compareBytes>, 2, {String, String}},
    {"strcasecmp", compareStrings<helper::compareLetters>, 2, {String, String}},
    {"strncmp", strncmp, 3, {String, String, Long}},
    {"ctype_alnum", ctype<isalnum>, 1, {String}},
    {"ctype_alpha", ctype<isalpha>, 1, {String}},
    {"ctype_digit", ctype<isdigit>, 1, {String}},
    {"ctype_lower", ctype<islower>, 1, {String}},
    {"ctype_space", ctype<isspace>, 1, {String}},
    {"ctype_upper", ctype<isupper>, 1, {String}},
    {"ctype_xdigit", ctype<isxdigit>, 1, {String}},
    {"get_class", getClass, 1, {types::Object}},
    {"method_exists", methodExists, 2, {types::Object, String}},
    {"array_key_exists", keyExists, 2, {Long | String, Array}},
    {"in_array", inArrayStrictly, 3, {Plain - Array, Array, types::True}},
    {"in_array", inArrayLoosely, 2, {String, Array}},
    {"current", current, 1, {Array}},
    {"key", pickKey<helper::currentKey>, 1, {Array}},
    {"array_key_first", pickKey<helper::firstKey>, 1, {Array}},
    {"array_key_last", pickKey<helper::lastKey>, 1, {Array}},
    {"gettype", getType, 1, {Plain - types::Resource}},
    {"spl_object_id", objectId, 1, {types::Object}},
};
// clang-format on

}  // namespace

bool hasIntrinsic(const Env& env, const zend_function& function, size_t argumentCount) {
  return env.job.options.intrinsics && function.common.scope == nullptr &&
         std::ranges::any_of(kIntrinsics, [&](const Intrinsic& intrinsic) {
           return intrinsic.count == argumentCount &&
                  intrinsic.name == zend::view(function.common.function_name);
         });
}

std::optional<Value> computeIntrinsic(Env& env, const zend_function& function,
                                      std::span<Value> args, std::span<const Type> expected) {
  if (!env.job.options.intrinsics || function.common.scope != nullptr) return std::nullopt;
  for (const Intrinsic& intrinsic : kIntrinsics) {
    if (intrinsic.name != zend::view(function.common.function_name) ||
        intrinsic.count != args.size() ||
        !std::ranges::equal(expected, std::span{intrinsic.parameters}.first(args.size()),
                            &Type::is) ||
        (intrinsic.suits != nullptr && !intrinsic.suits(args)) || !zend::mayBypass(function)) {
      continue;
    }
    for (size_t i = 0; i < args.size(); ++i)
      args[i] = env.requireType(args[i], intrinsic.parameters[i], {});
    return env.b.reachable() ? intrinsic.compute(env, args) : makeValue(env.b, types::Null);
  }
  return std::nullopt;
}

}  // namespace tusk::translate
