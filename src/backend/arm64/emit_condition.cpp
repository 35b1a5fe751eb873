#include <bit>
#include <optional>

#include "backend/emit_rules.h"

namespace tusk::backend {
namespace {

using ir::Cond;

a64::Condition conditionOf(Cond cond) {
  using namespace a64;
  constexpr a64::Condition kConditions[] = {eq, ne, lt, ge, le, gt, lo, hs, ls, hi, eq, ne};
  return kConditions[static_cast<int>(cond)];
}

bool isSigned(Cond cond) { return cond >= Cond::Lt && cond <= Cond::Gt; }

// A comparison of words. There are only those of 32 and of 64 bits, so less is extended first.
class WordTest {
 public:
  WordTest(Emitter& e, const Instruction& instruction)
      : e_{e},
        cond_{instruction.condition.cond},
        bits_{bitsOf(instruction.width)},
        left_{e.function.inputs(instruction)[0]},
        right_{e.function.inputs(instruction)[1]} {}

  // If one jump can do without the flags.
  std::optional<JumpTest> asJump() {
    if (!right_.isConstant()) return std::nullopt;
    if (testsBits(cond_) && std::has_single_bit<uint64_t>(right_.number))
      return bitIs(cond_ == Cond::AnyBits, std::countr_zero<uint64_t>(right_.number));
    if (right_.number != 0) return std::nullopt;
    if (cond_ == Cond::Lt || cond_ == Cond::Ge) return bitIs(cond_ == Cond::Lt, bits_ - 1);
    if (cond_ != Cond::Eq && cond_ != Cond::Ne) return std::nullopt;
    const JumpTest isZero = JumpTest::isZero(extended(left_, kScratch), bits_);
    return cond_ == Cond::Eq ? isZero : !isZero;
  }

  void setFlags() {
    if (testsBits(cond_)) return testBits();
    const Reg left = extended(left_, kScratch);
    Operand right = right_;
    if (!right.isConstant()) {
      right.reg = extended(right_, kOtherScratch);
    } else if (bits_ < 32 && !isSigned(cond_)) {
      right.number &= (1 << bits_) - 1;
    }
    e_.sum(Emitter::Sum::Subtract, Emitter::FlagUse::Set, kZero, left, right, bits_);
  }

 private:
  Reg lowBitsOf(const Operand& operand, Reg scratch) {
    return e_.registerOf(operand, scratch, bits_ / 8);
  }

  JumpTest bitIs(bool isSet, int bit) {
    const JumpTest isClear = JumpTest::isClear(lowBitsOf(left_, kScratch), bit);
    return isSet ? !isClear : isClear;
  }

  Reg extended(const Operand& operand, Reg scratch) {
    const int bytes = bits_ / 8;
    const bool withSign = isSigned(cond_);
    if (bits_ < 32 && withSign && operand.isMemory()) {
      e_.as.loadSigned(scratch, e_.addressOf(operand, bytes), bytes);
      return scratch;
    }
    const Reg reg = lowBitsOf(operand, scratch);
    if (bits_ >= 32 || operand.isMemory()) return reg;
    if (operand.isVariable() &&
        e_.function.values[operand.value()].significantBytes + (withSign ? 1 : 0) <= bytes)
      return reg;
    withSign ? e_.as->sbfx(gpr(scratch, 32), gpr(reg, 32), 0, bits_)
             : e_.as->ubfx(gpr(scratch, 32), gpr(reg, 32), 0, bits_);
    return scratch;
  }

  // A constant has no bits above the width.
  void testBits() {
    const bool isConstant = right_.isConstant();
    const a64::Register left =
        gpr(isConstant ? lowBitsOf(left_, kScratch) : extended(left_, kScratch), bits_);
    if (isConstant && a64::Assembler::IsImmLogical(right_.number, left.GetSizeInBits()))
      return e_.as->tst(left, right_.number);
    e_.as->tst(left, gpr(e_.registerOf(right_, kOtherScratch), bits_));
  }

  Emitter& e_;
  Cond cond_;
  int bits_;
  const Operand& left_;
  const Operand& right_;
};

// After NaN, eq, gt and ge all fail.
void compareDoubles(Emitter& e, const Operand& left, const Operand& right) {
  if (right.isConstant() && right.number == 0) return e.as->fcmp(fpr(left.reg), 0.0);
  e.as->fcmp(fpr(left.reg), fpr(e.registerOf(right, kDoubleScratch)));
}

// Returns what the flags say if the instruction's condition holds.
a64::Condition emitTest(Emitter& e, const Instruction& instruction) {
  using enum Condition::Kind;
  const Condition condition = instruction.condition;
  const Operand& left = e.function.inputs(instruction)[0];
  const Operand& right = e.function.inputs(instruction)[1];
  a64::Condition holds = conditionOf(condition.cond);
  if (condition.kind == Words) {
    WordTest{e, instruction}.setFlags();
  } else if (condition.kind == Doubles) {
    compareDoubles(e, left, right);
  } else if (condition.kind == StackBelow) {
    e.as->cmp(a64::sp, gpr(e.registerOf(left, kScratch)));
  } else if (condition.kind == MulOverflows) {
    e.multiplyChecked(kScratch, left, right);
    holds = a64::ne;
  } else {
    e.sum(condition.kind == AddOverflows ? Emitter::Sum::Add : Emitter::Sum::Subtract,
          Emitter::FlagUse::Set, kZero, left.reg, right);
    holds = a64::vs;
  }
  return condition.negated ? a64::InvertCondition(holds) : holds;
}

}  // namespace

void emitJumpIf(Emitter& e, const Instruction& instruction, bool outcome, CodeLabel target) {
  if (instruction.condition.kind == Condition::Kind::Words) {
    if (const std::optional<JumpTest> test = WordTest{e, instruction}.asJump())
      return e.as.jumpIf(outcome != instruction.condition.negated ? *test : !*test, target);
  }
  const JumpTest holds = JumpTest::flags(emitTest(e, instruction));
  e.as.jumpIf(outcome ? holds : !holds, target);
}

void emitSetIf(Emitter& e, const Instruction& instruction) {
  const a64::Condition holds = emitTest(e, instruction);
  e.as->cset(gpr(e.function.results(instruction)[0].reg), holds);
}

void emitSelect(Emitter& e, const Instruction& instruction) {
  const a64::Condition holds = emitTest(e, instruction);
  const Reg chosen = e.registerOrZero(e.function.inputs(instruction)[2], kScratch);
  const Reg otherwise = e.registerOrZero(e.function.inputs(instruction)[3], kOtherScratch);
  e.as->csel(gpr(e.function.results(instruction)[0].reg), gpr(chosen), gpr(otherwise), holds);
}

void emitTableJump(Emitter& e, const uint8_t* table, Reg index) {
  e.loadConstant(kAddressScratch, reinterpret_cast<int64_t>(table));
  e.as.load(kAddressScratch, {.base = kAddressScratch, .index = index, .isScaled = true});
  e.as->br(gpr(kAddressScratch));
}

}  // namespace tusk::backend
