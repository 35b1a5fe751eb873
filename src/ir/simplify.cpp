#include "ir/simplify.h"

#include <bit>
#include <cmath>
#include <optional>
#include <utility>

#include "ir/effects.h"
#include "ir/fold.h"

// Every rule keeps the result bit for bit, and every exit that could be taken. A rule that changes
// an instruction in place and tries again must make it simpler, so that this ends.
namespace tusk::ir {
namespace {

bool hasConstRight(const Instr* value, Op op) { return value->is(op) && value->args[1]->isConst(); }
int64_t constRight(const Instr* value) { return value->args[1]->imm; }
double doubleOf(const Instr* value) { return std::bit_cast<double>(value->imm); }

bool isPowerOfTwo(int64_t value) {
  return value > 0 && std::has_single_bit(static_cast<uint64_t>(value));
}

bool isZeroTest(const Instr* value) {
  return value->is(Op::Cmp) && value->cond <= Cond::Ne && value->width == Width::Bits64 &&
         value->args[1]->isConst(0);
}

// A word that is one of two constants, such as the tag of a PHP bool.
struct Choice {
  Instr* condition;
  int64_t ifSet;
  int64_t ifZero;
};

std::optional<Choice> asChoice(Instr* value) {
  if (hasConstRight(value, Op::Add) && isBoolean(value->args[0])) {
    return Choice{value->args[0], *foldWords(Op::Add, constRight(value), 1), constRight(value)};
  }
  if (value->is(Op::Select) && value->args[1]->isConst() && value->args[2]->isConst()) {
    return Choice{value->args[0], value->args[1]->imm, value->args[2]->imm};
  }
  if (isBoolean(value)) return Choice{value, 1, 0};
  return std::nullopt;
}

// Looks through a mask that keeps all the bits that the user reads.
Instr* withoutMask(Instr* value, Width width) {
  const bool keepsAll = hasConstRight(value, Op::And) && (~constRight(value) & maskOf(width)) == 0;
  return keepsAll ? value->args[0] : value;
}

class Simplifier {
 public:
  Simplifier(Unit& unit, std::pmr::vector<Instr*>& out) : unit_{unit}, out_{out} {}

  Instr* run(Instr* instr) {
    switch (instr->op) {
      case Op::Add:
      case Op::Sub:
      case Op::Mul:
      case Op::And:
      case Op::Or:
      case Op::Xor:
      case Op::Shl:
      case Op::Shr:
      case Op::Sar:
      case Op::Div:
      case Op::Mod:
      case Op::AddChecked:
      case Op::SubChecked:
      case Op::MulChecked:
      case Op::AddOverflows:
      case Op::SubOverflows:
      case Op::MulOverflows:
        return arithmetic(instr);
      case Op::FAdd:
      case Op::FSub:
      case Op::FMul:
      case Op::FDiv:
        return floatArithmetic(instr);
      case Op::FSqrt:
      case Op::FAbs:
      case Op::IntToDouble:
      case Op::DoubleToInt:
      case Op::BitsToDouble:
      case Op::DoubleToBits:
        return conversion(instr);
      case Op::Cmp:
        return comparison(instr);
      case Op::FCmp:
        return floatComparison(instr);
      case Op::Select:
        return select(instr);
      case Op::Load:
        return foldAddress(instr);
      case Op::Store:
        return store(instr);
      case Op::Retain:
      case Op::ReleaseString:
      case Op::Release:
      case Op::CheckRoot:
        return refcount(instr);
      case Op::Guard:
      case Op::GuardNot:
        return guard(instr);
      case Op::Branch:
        return branch(instr);
      default:
        return instr;
    }
  }

 private:
  Instr* constant(int64_t value) { return unit_.constant(value); }

  // Turns a binary instruction into another, which has no exit.
  Instr* rewrite(Instr* instr, Op op, Instr* lhs, Instr* rhs) {
    instr->op = op;
    instr->args = instr->args.first(2);
    instr->args[0] = lhs;
    instr->args[1] = rhs;
    return run(instr);
  }

  Instr* rewriteAsCmp(Instr* instr, Cond cond, Width width, Instr* lhs, Instr* rhs) {
    instr->cond = cond;
    instr->width = width;
    return rewrite(instr, Op::Cmp, lhs, rhs);
  }

  Instr* arithmetic(Instr* instr) {
    Instr*& lhs = instr->args[0];
    Instr*& rhs = instr->args[1];
    if (lhs->isConst() && rhs->isConst()) {
      const std::optional<int64_t> folded = foldWords(instr->op, lhs->imm, rhs->imm);
      return folded ? constant(*folded) : instr;
    }
    if (lhs->isConst() && instr->has(Commutes)) std::swap(lhs, rhs);
    if (rhs->isConst()) return withConstant(instr, lhs, rhs->imm);
    if (lhs != rhs) return instr;
    switch (instr->op) {
      case Op::And:
      case Op::Or:
        return lhs;
      case Op::Sub:
      case Op::SubChecked:
      case Op::SubOverflows:
      case Op::Xor:
        return constant(0);
      default:
        return instr;
    }
  }

  Instr* withConstant(Instr* instr, Instr* lhs, int64_t rhs) {
    switch (instr->op) {
      case Op::Sub:
        return rewrite(instr, Op::Add, lhs, constant(*foldWords(Op::Sub, 0, rhs)));
      case Op::Mul:
        if (isPowerOfTwo(rhs)) {
          return rewrite(instr, Op::Shl, lhs,
                         constant(std::countr_zero(static_cast<uint64_t>(rhs))));
        }
        return rhs == 0 ? constant(0) : reassociate(instr);
      case Op::And:
        if ((possibleBits(lhs) & rhs) == 0) return constant(0);
        return (possibleBits(lhs) & ~rhs) == 0 ? lhs : reassociate(instr);
      case Op::Xor:
        if (rhs == 1 && isBoolean(lhs)) {
          return rewriteAsCmp(instr, Cond::Eq, Width::Bits64, lhs, constant(0));
        }
        [[fallthrough]];
      case Op::Add:
      case Op::Or:
        return rhs == 0 ? lhs : reassociate(instr);
      case Op::Shl:
      case Op::Shr:
      case Op::Sar:
        return shift(instr, lhs, rhs & 63);
      case Op::Div:
        return rhs == 1 ? lhs : instr;
      case Op::Mod:
        return rhs == 1 ? constant(0) : instr;
      case Op::AddChecked:
      case Op::SubChecked:
        return rhs == 0 ? lhs : instr;
      case Op::MulChecked:
        return rhs == 0 ? constant(0) : rhs == 1 ? lhs : instr;
      case Op::MulOverflows:
        return rhs == 0 || rhs == 1 ? constant(0) : instr;
      case Op::AddOverflows:
      case Op::SubOverflows:
        return rhs == 0 ? constant(0) : instr;
      default:
        return instr;
    }
  }

  // (x op c) op d is x op (c op d).
  Instr* reassociate(Instr* instr) {
    const Instr* inner = instr->args[0];
    if (!hasConstRight(inner, instr->op)) return instr;
    const int64_t both = *foldWords(instr->op, constRight(inner), constRight(instr));
    return rewrite(instr, instr->op, inner->args[0], constant(both));
  }

  Instr* shift(Instr* instr, Instr* value, int64_t count) {
    if (count == 0) return value;
    if (!hasConstRight(value, instr->op)) return instr;
    const int64_t total = count + (constRight(value) & 63);
    return total < 64 ? rewrite(instr, instr->op, value->args[0], constant(total)) : instr;
  }

  Instr* floatArithmetic(Instr* instr) {
    if (!instr->args[1]->is(Op::ConstDouble)) return instr;
    const double rhs = doubleOf(instr->args[1]);
    if (instr->args[0]->is(Op::ConstDouble)) {
      const double lhs = doubleOf(instr->args[0]);
      return foldedDouble(instr, instr->is(Op::FAdd)   ? lhs + rhs
                                 : instr->is(Op::FSub) ? lhs - rhs
                                 : instr->is(Op::FMul) ? lhs * rhs
                                                       : lhs / rhs);
    }
    // Only a power of two has an exact reciprocal.
    int exponent = 0;
    if (instr->is(Op::FDiv) && std::fabs(std::frexp(rhs, &exponent)) == 0.5 &&
        std::isnormal(1 / rhs)) {
      return rewrite(instr, Op::FMul, instr->args[0], unit_.constantDouble(1 / rhs));
    }
    return instr;
  }

  // The bits of a NaN are left to the machine.
  Instr* foldedDouble(Instr* instr, double value) {
    return std::isnan(value) ? instr : unit_.constantDouble(value);
  }

  Instr* conversion(Instr* instr) {
    Instr* value = instr->args[0];
    if ((instr->is(Op::BitsToDouble) && value->is(Op::DoubleToBits)) ||
        (instr->is(Op::DoubleToBits) && value->is(Op::BitsToDouble))) {
      return value->args[0];
    }
    if (!value->isConst() && !value->is(Op::ConstDouble)) return instr;
    const double number = doubleOf(value);
    switch (instr->op) {
      case Op::FSqrt:
        return number >= 0 ? unit_.constantDouble(std::sqrt(number)) : instr;
      case Op::FAbs:
        return foldedDouble(instr, std::fabs(number));
      case Op::IntToDouble:
        return unit_.constantDouble(static_cast<double>(value->imm));
      case Op::DoubleToInt:
        return constant(std::fabs(number) < 0x1p63 ? static_cast<int64_t>(number) : INT64_MIN);
      case Op::BitsToDouble:
        return unit_.constantDouble(number);
      default:
        return constant(value->imm);
    }
  }

  Instr* comparison(Instr* instr) {
    Instr*& lhs = instr->args[0];
    Instr*& rhs = instr->args[1];
    lhs = withoutMask(lhs, instr->width);
    rhs = withoutMask(rhs, instr->width);
    if (lhs->isConst() && rhs->isConst()) {
      return constant(compare(instr->cond, instr->width, lhs->imm, rhs->imm));
    }
    if (lhs->isConst()) {
      std::swap(lhs, rhs);
      instr->cond = mirrorOf(instr->cond);
    }
    if (lhs == rhs && instr->cond < Cond::NoBits) {
      return constant(compare(instr->cond, instr->width, 0, 0));
    }
    return rhs->isConst() ? comparisonWithConstant(instr, lhs, rhs->imm) : instr;
  }

  Instr* comparisonWithConstant(Instr* instr, Instr* lhs, int64_t rhs) {
    const Cond cond = instr->cond;
    const Width width = instr->width;
    if (const std::optional<Choice> choice = asChoice(lhs)) {
      const bool ifSet = compare(cond, width, choice->ifSet, rhs);
      if (ifSet == compare(cond, width, choice->ifZero, rhs)) return constant(ifSet);
      return truthOf(instr, choice->condition, ifSet);
    }
    const uint64_t bits = rhs & maskOf(width);
    if (cond >= Cond::NoBits) {
      return (possibleBits(lhs) & bits) == 0 ? constant(cond == Cond::NoBits) : instr;
    }
    if (cond > Cond::Ne) return instr;
    if ((bits & ~possibleBits(lhs)) != 0) return constant(cond == Cond::Ne);
    if (bits != 0) return instr;
    const Cond test = cond == Cond::Eq ? Cond::NoBits : Cond::AnyBits;
    if (lhs->is(Op::And)) return rewriteAsCmp(instr, test, width, lhs->args[0], lhs->args[1]);
    if (hasConstRight(lhs, Op::Mod) && isPowerOfTwo(constRight(lhs)) && width == Width::Bits64) {
      return rewriteAsCmp(instr, test, width, lhs->args[0], constant(constRight(lhs) - 1));
    }
    return instr;
  }

  // Makes a comparison yield 1 exactly if `value` is set, or exactly if it is 0.
  Instr* truthOf(Instr* instr, Instr* value, bool whenSet) {
    if (whenSet && isBoolean(value)) return value;
    if (!whenSet && value->is(Op::Cmp)) {
      return rewriteAsCmp(instr, oppositeOf(value->cond), value->width, value->args[0],
                          value->args[1]);
    }
    instr->cond = whenSet ? Cond::Ne : Cond::Eq;
    instr->width = Width::Bits64;
    instr->args[0] = value;
    instr->args[1] = constant(0);
    return instr;
  }

  Instr* floatComparison(Instr* instr) {
    if (!instr->args[0]->is(Op::ConstDouble) || !instr->args[1]->is(Op::ConstDouble)) return instr;
    const double lhs = doubleOf(instr->args[0]);
    const double rhs = doubleOf(instr->args[1]);
    return constant(instr->cond == Cond::Eq   ? lhs == rhs
                    : instr->cond == Cond::Ne ? lhs != rhs
                    : instr->cond == Cond::Lt ? lhs < rhs
                                              : lhs <= rhs);
  }

  // Replaces a condition by the value whose truth it tests. Returns whether that inverts it.
  static bool stripZeroTests(Instr*& condition) {
    bool inverted = false;
    for (; isZeroTest(condition); condition = condition->args[0]) {
      inverted ^= condition->cond == Cond::Eq;
    }
    return inverted;
  }

  Instr* select(Instr* instr) {
    Instr*& condition = instr->args[0];
    Instr*& ifSet = instr->args[1];
    Instr*& ifZero = instr->args[2];
    if (stripZeroTests(condition)) std::swap(ifSet, ifZero);
    if (condition->isConst()) return condition->imm != 0 ? ifSet : ifZero;
    if (ifSet == ifZero) return ifSet;
    if (!ifSet->isConst() || !ifZero->isConst()) return instr;
    const int64_t step = *foldWords(Op::Sub, ifSet->imm, ifZero->imm);
    if (step != 1 && step != -1) return instr;
    Instr* lower = step == 1 ? ifZero : ifSet;
    return rewrite(instr, Op::Add, emitZeroTest(*instr, step == 1 ? Cond::Ne : Cond::Eq), lower);
  }

  Instr* emitZeroTest(const Instr& user, Cond cond) {
    Instr* test = unit_.newInstr(Op::Cmp, {user.args[0], constant(0)});
    test->cond = cond;
    test->origin = user.origin;
    Instr* simpler = run(test);
    if (simpler == test) out_.push_back(test);
    return simpler;
  }

  static Instr* foldAddress(Instr* instr) {
    const Instr* base = instr->args[0];
    if (hasConstRight(base, Op::Add) && std::in_range<int32_t>(constRight(base)) &&
        std::in_range<int32_t>(instr->imm + constRight(base))) {
      instr->imm += constRight(base);
      instr->args[0] = base->args[0];
    }
    return instr;
  }

  static Instr* store(Instr* instr) {
    Instr*& value = instr->args[1];
    if (instr->width != Width::Bits64) {
      value = withoutMask(value, instr->width);
    } else if (value->is(Op::DoubleToBits) || value->is(Op::BitsToDouble)) {
      value = value->args[0];
    }
    return foldAddress(instr);
  }

  static Instr* refcount(Instr* instr) {
    Instr*& tag = instr->args[1];
    tag = withoutMask(tag, Width::Bits32);
    if (!mayBeCounted(tag)) return nullptr;
    if (!tag->isConst() || (tag->imm & 0xff) != kStringType) return instr;
    if (instr->is(Op::CheckRoot)) return nullptr;
    if (instr->is(Op::Release)) {
      instr->op = Op::ReleaseString;
      instr->imm = 0;
      instr->state = nullptr;
    }
    return instr;
  }

  static Instr* guard(Instr* instr) {
    Instr*& condition = instr->args[0];
    if (stripZeroTests(condition)) instr->op = instr->is(Op::Guard) ? Op::GuardNot : Op::Guard;
    const bool passes = condition->isConst() && (condition->imm != 0) == instr->is(Op::Guard);
    return passes ? nullptr : instr;
  }

  static Instr* branch(Instr* instr) {
    if (instr->targets.size() == 2 && stripZeroTests(instr->args[0])) {
      std::swap(instr->targets[0], instr->targets[1]);
    }
    return instr;
  }

  Unit& unit_;
  std::pmr::vector<Instr*>& out_;
};

}  // namespace

Instr* simplify(Unit& unit, Instr* instr, std::pmr::vector<Instr*>& out) {
  return Simplifier{unit, out}.run(instr);
}

}  // namespace tusk::ir
