#include "ir/fold.h"

#include <bit>

namespace tusk::ir {
namespace {

int64_t signExtend(int64_t value, Width width) {
  const int unused = 64 - 8 * bytesOf(width);
  return value << unused >> unused;
}

uint64_t possibleBitsWithin(const Instr* value, int depth) {
  constexpr uint64_t kAny = ~uint64_t{0};
  switch (value->op) {
    case Op::Const:
      return value->imm;
    case Op::Cmp:
    case Op::FCmp:
    case Op::AddOverflows:
    case Op::SubOverflows:
    case Op::MulOverflows:
      return 1;
    case Op::Load:
      return value->width == Width::Signed32 ? kAny : maskOf(value->width);
    default:
      break;
  }
  if (depth == 0) return kAny;
  const auto operand = [&](int i) { return possibleBitsWithin(value->args[i], depth - 1); };
  switch (value->op) {
    case Op::And:
      return operand(0) & operand(1);
    case Op::Or:
    case Op::Xor:
      return operand(0) | operand(1);
    case Op::Select:
      return operand(1) | operand(2);
    case Op::Shr:
      return value->args[1]->isConst() ? operand(0) >> (value->args[1]->imm & 63) : kAny;
    case Op::Add: {
      uint64_t largest = 0;
      if (__builtin_add_overflow(operand(0), operand(1), &largest)) return kAny;
      return kAny >> std::countl_zero(largest | 1);
    }
    default:
      return kAny;
  }
}

}  // namespace

Cond mirrorOf(Cond cond) {
  using enum Cond;
  constexpr Cond kMirrors[] = {Eq,    Ne,      Gt,      Le,    Ge,     Lt,
                               Above, BelowEq, AboveEq, Below, NoBits, AnyBits};
  return kMirrors[static_cast<int>(cond)];
}

bool compare(Cond cond, Width width, int64_t lhs, int64_t rhs) {
  const uint64_t left = lhs & maskOf(width);
  const uint64_t right = rhs & maskOf(width);
  switch (cond) {
    case Cond::Eq:
      return left == right;
    case Cond::Lt:
      return signExtend(lhs, width) < signExtend(rhs, width);
    case Cond::Le:
      return signExtend(lhs, width) <= signExtend(rhs, width);
    case Cond::Below:
      return left < right;
    case Cond::BelowEq:
      return left <= right;
    case Cond::NoBits:
      return (left & right) == 0;
    default:
      return !compare(oppositeOf(cond), width, lhs, rhs);
  }
}

std::optional<int64_t> foldWords(Op op, int64_t lhs, int64_t rhs) {
  int64_t result = 0;
  const auto unless = [&](bool overflows) {
    return overflows ? std::nullopt : std::optional{result};
  };
  const auto left = static_cast<uint64_t>(lhs);
  switch (op) {
    case Op::Add:
      return left + rhs;
    case Op::Sub:
      return left - rhs;
    case Op::Mul:
      return left * rhs;
    case Op::And:
      return lhs & rhs;
    case Op::Or:
      return lhs | rhs;
    case Op::Xor:
      return lhs ^ rhs;
    case Op::Shl:
      return left << (rhs & 63);
    case Op::Shr:
      return left >> (rhs & 63);
    case Op::Sar:
      return lhs >> (rhs & 63);
    case Op::Div:
    case Op::Mod:
      if (rhs == 0 || rhs == -1) return std::nullopt;
      return op == Op::Div ? lhs / rhs : lhs % rhs;
    case Op::AddChecked:
      return unless(__builtin_add_overflow(lhs, rhs, &result));
    case Op::SubChecked:
      return unless(__builtin_sub_overflow(lhs, rhs, &result));
    case Op::MulChecked:
      return unless(__builtin_mul_overflow(lhs, rhs, &result));
    case Op::AddOverflows:
      return __builtin_add_overflow(lhs, rhs, &result);
    case Op::SubOverflows:
      return __builtin_sub_overflow(lhs, rhs, &result);
    case Op::MulOverflows:
      return __builtin_mul_overflow(lhs, rhs, &result);
    default:
      return std::nullopt;
  }
}

uint64_t possibleBits(const Instr* value) { return possibleBitsWithin(value, 2); }

}  // namespace tusk::ir
