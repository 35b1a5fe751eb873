#include "opt/range.h"

#include <bit>

#include "ir/fold.h"

namespace tusk::opt {
namespace {

using namespace ir;
using Wide = __int128;

CheckedRange clamp(Wide low, Wide high) {
  const auto toWord = [](Wide value) {
    return static_cast<int64_t>(std::clamp<Wide>(value, INT64_MIN, INT64_MAX));
  };
  return {{toWord(low), toWord(high)}, low < INT64_MIN || high > INT64_MAX};
}

Range wrapping(CheckedRange result) { return result.mayOverflow ? Range{} : result.range; }

Range andRange(Range lhs, Range rhs) {
  if (!lhs.isNonNegative() && !rhs.isNonNegative()) return {};
  return {0, std::min(lhs.isNonNegative() ? lhs.high : INT64_MAX,
                      rhs.isNonNegative() ? rhs.high : INT64_MAX)};
}

Range orRange(Range lhs, Range rhs) {
  if (!lhs.isNonNegative() || !rhs.isNonNegative()) return {};
  const auto bits = static_cast<uint64_t>(lhs.high | rhs.high);
  return {0, static_cast<int64_t>((uint64_t{1} << std::bit_width(bits)) - 1)};
}

Range shiftRange(Op op, Range value, Range count) {
  if (!count.isWithin({0, 63})) count = {0, 63};
  if (op == Op::Shl) {
    if (count.high == 63) return {};
    return wrapping(
        checkedRangeOf(Op::Mul, value, {int64_t{1} << count.low, int64_t{1} << count.high}));
  }
  if (op == Op::Shr && !value.isNonNegative()) {
    return count.low == 0 ? Range{} : Range{0, static_cast<int64_t>(UINT64_MAX >> count.low)};
  }
  return {std::min(value.low >> count.low, value.low >> count.high),
          std::max(value.high >> count.low, value.high >> count.high)};
}

Range quotientRange(Range dividend, Range divisor) {
  if (!divisor.isNonNegative() || divisor.high == 0) return {};
  const int64_t smallest = std::max<int64_t>(divisor.low, 1);
  return {std::min(dividend.low / smallest, dividend.low / divisor.high),
          std::max(dividend.high / smallest, dividend.high / divisor.high)};
}

// A remainder has the dividend's sign, and is smaller than the divisor and no larger than the
// dividend.
Range remainderRange(Range dividend, Range divisor) {
  const auto limit =
      static_cast<int64_t>(std::max<Wide>({-Wide{divisor.low}, divisor.high, 1}) - 1);
  return {std::clamp<int64_t>(dividend.low, -limit, 0),
          std::clamp<int64_t>(dividend.high, 0, limit)};
}

bool isUnsigned(Cond cond) { return cond >= Cond::Below && cond <= Cond::Above; }

Cond signedFormOf(Cond cond) {
  switch (cond) {
    case Cond::Below:
      return Cond::Lt;
    case Cond::AboveEq:
      return Cond::Ge;
    case Cond::BelowEq:
      return Cond::Le;
    default:
      return Cond::Gt;
  }
}

bool alwaysHolds(Cond cond, Range lhs, Range rhs) {
  if (isUnsigned(cond)) {
    return lhs.isNonNegative() && rhs.isNonNegative() && alwaysHolds(signedFormOf(cond), lhs, rhs);
  }
  switch (cond) {
    case Cond::Eq:
      return lhs.isSingle() && lhs == rhs;
    case Cond::Ne:
      return lhs.high < rhs.low || lhs.low > rhs.high;
    case Cond::Lt:
      return lhs.high < rhs.low;
    case Cond::Le:
      return lhs.high <= rhs.low;
    case Cond::Gt:
      return lhs.low > rhs.high;
    case Cond::Ge:
      return lhs.low >= rhs.high;
    case Cond::NoBits:
      return rhs.isSingle() && (orRange(lhs, lhs).high & rhs.low) == 0 && lhs.isNonNegative();
    default:
      return false;
  }
}

}  // namespace

CheckedRange checkedRangeOf(Op op, Range lhs, Range rhs) {
  const Wide low = lhs.low;
  const Wide high = lhs.high;
  if (op == Op::Add) return clamp(low + rhs.low, high + rhs.high);
  if (op == Op::Sub) return clamp(low - rhs.high, high - rhs.low);
  const auto [least, most] =
      std::minmax({low * rhs.low, low * rhs.high, high * rhs.low, high * rhs.high});
  return clamp(least, most);
}

Range rangeOf(Op op, Range lhs, Range rhs) {
  switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
      return wrapping(checkedRangeOf(op, lhs, rhs));
    case Op::And:
      return andRange(lhs, rhs);
    case Op::Or:
    case Op::Xor:
      return orRange(lhs, rhs);
    case Op::Shl:
    case Op::Shr:
    case Op::Sar:
      return shiftRange(op, lhs, rhs);
    case Op::Div:
      return quotientRange(lhs, rhs);
    case Op::Mod:
      return remainderRange(lhs, rhs);
    default:
      return {};
  }
}

bool comparesAsWords(Cond cond, Width width, Range lhs, Range rhs) {
  if (width == Width::Bits64) return true;
  const bool isSigned = cond >= Cond::Lt && cond <= Cond::Gt;
  const Range exact{0, static_cast<int64_t>(maskOf(width) >> (isSigned ? 1 : 0))};
  return lhs.isWithin(exact) && rhs.isWithin(exact);
}

std::optional<bool> decide(Cond cond, Range lhs, Range rhs) {
  if (alwaysHolds(cond, lhs, rhs)) return true;
  if (alwaysHolds(oppositeOf(cond), lhs, rhs)) return false;
  return std::nullopt;
}

Range satisfying(Cond cond, Range lhs, Range rhs) {
  switch (cond) {
    case Cond::Eq:
      return lhs.intersect(rhs);
    case Cond::Ne:
      if (!rhs.isSingle() || lhs.isSingle()) return lhs;
      return {lhs.low + (lhs.low == rhs.low), lhs.high - (lhs.high == rhs.low)};
    case Cond::Lt:
      return lhs.intersect(clamp(INT64_MIN, Wide{rhs.high} - 1).range);
    case Cond::Le:
      return lhs.intersect({INT64_MIN, rhs.high});
    case Cond::Gt:
      return lhs.intersect(clamp(Wide{rhs.low} + 1, INT64_MAX).range);
    case Cond::Ge:
      return lhs.intersect({rhs.low, INT64_MAX});
    case Cond::Below:
    case Cond::BelowEq:
      if (!rhs.isNonNegative()) return lhs;
      return satisfying(signedFormOf(cond), lhs.intersect({0, INT64_MAX}), rhs);
    case Cond::Above:
    case Cond::AboveEq:
      return lhs.isNonNegative() && rhs.isNonNegative() ? satisfying(signedFormOf(cond), lhs, rhs)
                                                        : lhs;
    default:
      return lhs;
  }
}

}  // namespace tusk::opt
