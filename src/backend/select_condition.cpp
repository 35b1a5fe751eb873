#include <bit>

#include "backend/selection.h"

namespace tusk::backend {
namespace {

using ir::Cond;
using ir::Op;
using ir::Width;

bool isComparison(const ir::Instr* value) {
  return value->is(Op::Cmp) || value->is(Op::FCmp) || value->is(Op::AddOverflows) ||
         value->is(Op::SubOverflows) || value->is(Op::MulOverflows) || value->is(Op::StackBelow);
}

// The condition that holds for the operands in the other order.
Cond mirrored(Cond cond) {
  using enum Cond;
  constexpr Cond kMirror[] = {Eq,    Ne,      Gt,      Le,    Ge,     Lt,
                              Above, BelowEq, AboveEq, Below, NoBits, AnyBits};
  return kMirror[static_cast<int>(cond)];
}

Cond asUnsigned(Cond cond) {
  using enum Cond;
  constexpr Cond kUnsigned[] = {Eq,    Ne,      Below,   AboveEq, BelowEq, Above,
                                Below, AboveEq, BelowEq, Above,   NoBits,  AnyBits};
  return kUnsigned[static_cast<int>(cond)];
}

uint64_t maskOf(Width width) { return ~uint64_t{0} >> (64 - 8 * ir::bytesOf(width)); }

bool covers(const ir::Instr* load, Width width) {
  return load != nullptr && ir::bytesOf(load->width) >= ir::bytesOf(width);
}

// Builds the test for one condition. A load is folded only while `exclusive_` holds: everything
// between it and the current instruction has no other user.
class TestMatcher {
 public:
  TestMatcher(Selection& s, bool exclusive) : s_{s}, exclusive_{exclusive} {}

  Test nonZero(const ir::Instr* value) {
    if (isComparison(value)) return comparison(enter(value));
    if (value->is(Op::Xor) && value->args[1]->isConst(1) && isComparison(value->args[0])) {
      return negate(nonZero(enter(value).args[0]));
    }
    return zeroTest(Cond::Ne, Width::Bits64, value);
  }

  Test comparison(const ir::Instr& instr) {
    const ir::Instr* left = instr.args[0];
    const ir::Instr* right = instr.args.back();
    switch (instr.op) {
      case Op::StackBelow:
        return {{Condition::Kind::StackBelow, Cond::Below},
                Width::Bits64,
                left->isConst() ? s_.inRegister(left) : s_.source(left, exclusive_),
                Operand::constant(0)};
      case Op::Cmp:
        return words(instr.cond, instr.width, left, right);
      case Op::FCmp:
        return doubles(instr.cond, left, right);
      case Op::AddOverflows:
        return overflow(Condition::Kind::AddOverflows, left, right);
      case Op::SubOverflows:
        return overflow(Condition::Kind::SubOverflows, left, right);
      default:
        return overflow(Condition::Kind::MulOverflows, left, right);
    }
  }

 private:
  const ir::Instr& enter(const ir::Instr* value) {
    exclusive_ = exclusive_ && s_.hasOneUse(value);
    return *value;
  }

  const ir::Instr* loadOf(const ir::Instr* value) const {
    return exclusive_ ? s_.foldableLoad(value) : nullptr;
  }

  static Test negate(Test test) {
    test.condition.negated = !test.condition.negated;
    return test;
  }

  static Test wordTest(Cond cond, Width width, Operand left, Operand right) {
    return {{.cond = cond}, width, left, right};
  }

  Test words(Cond cond, Width width, const ir::Instr* left, const ir::Instr* right) {
    if (left->isConst() || (!right->isConst() && covers(loadOf(right), width))) {
      std::swap(left, right);
      cond = mirrored(cond);
    }
    if (right->isConst()) {
      if (testsBits(cond)) return bits(cond, width, left, right->imm);
      const int64_t constant = signExtend(right->imm, width);
      if (constant == 0 && (cond == Cond::Eq || cond == Cond::Ne))
        return zeroTest(cond, width, left);
      return withConstant(cond, width, left, constant);
    }
    const ir::Instr* load = loadOf(left);
    const Operand first = covers(load, width) ? s_.memoryOf(*load) : s_.registerOrSlot(left);
    return wordTest(cond, width, first, s_.inRegister(right));
  }

  Test zeroTest(Cond cond, Width width, const ir::Instr* value) {
    const Cond bitCond = cond == Cond::Eq ? Cond::NoBits : Cond::AnyBits;
    if (isComparison(value)) return cond == Cond::Eq ? negate(nonZero(value)) : nonZero(value);
    if (value->is(Op::And) && s_.hasOneUse(value)) {
      return words(bitCond, width, value->args[0], value->args[1]);
    }
    if (value->is(Op::Mod) && width == Width::Bits64 && value->args[1]->isConst() &&
        std::has_single_bit<uint64_t>(value->args[1]->imm)) {
      return bits(bitCond, width, enter(value).args[0], value->args[1]->imm - uint64_t{1});
    }
    return withConstant(cond, width, value, 0);
  }

  Test withConstant(Cond cond, Width width, const ir::Instr* value, int64_t constant) {
    const ir::Instr* load = loadOf(value);
    if (load != nullptr && !covers(load, width)) {
      // The extension need not be done if the constant is among the values that it can yield.
      if (load->width == Width::Signed32 && fitsInt32(constant)) {
        width = Width::Bits32;
      } else if (load->width != Width::Signed32 &&
                 static_cast<uint64_t>(constant) <= maskOf(load->width)) {
        width = load->width;
        cond = asUnsigned(cond);
        constant = signExtend(constant, width);
      }
    }
    const Operand left = covers(load, width) ? s_.memoryOf(*load) : s_.registerOrSlot(value);
    return wordTest(cond, width, left, s_.immediate(constant));
  }

  Test bits(Cond cond, Width width, const ir::Instr* value, uint64_t mask) {
    mask &= maskOf(width);
    if (width == Width::Bits64 && mask <= UINT32_MAX) width = Width::Bits32;
    const ir::Instr* load = loadOf(value);
    if (load != nullptr && !covers(load, width) && load->width != Width::Signed32) {
      width = load->width;
      mask &= maskOf(width);
    }
    const Operand left = covers(load, width) ? s_.memoryOf(*load) : s_.registerOrSlot(value);
    return wordTest(cond, width, left,
                    width == Width::Bits64 ? s_.immediate(mask) : Operand::constant(mask));
  }

  // Every target can ask for Gt and Ge in a way that fails for NaN, so Lt and Le are turned around.
  Test doubles(Cond cond, const ir::Instr* left, const ir::Instr* right) {
    if (cond == Cond::Ne) return negate(doubles(Cond::Eq, left, right));
    if (cond == Cond::Lt || cond == Cond::Le || (cond == Cond::Eq && isConstant(left))) {
      std::swap(left, right);
      cond = mirrored(cond);
    }
    return {{Condition::Kind::Doubles, cond},
            Width::Bits64,
            s_.inRegister(left),
            s_.source(right, exclusive_)};
  }

  Test overflow(Condition::Kind kind, const ir::Instr* left, const ir::Instr* right) {
    return {{kind}, Width::Bits64, s_.inRegister(left), s_.source(right, exclusive_)};
  }

  Selection& s_;
  bool exclusive_;
};

}  // namespace

Test selectTest(Selection& s, const ir::Instr* value) {
  return TestMatcher{s, true}.nonZero(value);
}

Instruction& applyTest(Instruction& instruction, const Test& test) {
  instruction.condition = test.condition;
  instruction.width = test.width;
  return instruction;
}

void selectComparison(Selection& s, const ir::Instr& instr) {
  const Test test = TestMatcher{s, s.hasOneUse(&instr)}.comparison(instr);
  applyTest(s.emit(Opcode::SetIf, s.result(&instr), {test.left, test.right}), test);
}

}  // namespace tusk::backend
