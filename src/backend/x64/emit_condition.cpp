#include <bit>
#include <utility>

#include "backend/emit_rules.h"

namespace tusk::backend {
namespace {

using Generator = Xbyak::CodeGenerator;
using ir::Cond;

// By Flags.
constexpr void (Generator::*kSet[])(const Xbyak::Operand&) = {
    &Generator::seto, &Generator::setno, &Generator::setb,  &Generator::setae,
    &Generator::sete, &Generator::setne, &Generator::setbe, &Generator::seta,
    &Generator::sets, &Generator::setns, &Generator::setp,  &Generator::setnp,
    &Generator::setl, &Generator::setge, &Generator::setle, &Generator::setg};
constexpr void (Generator::*kConditionalMove[])(const Xbyak::Reg&, const Xbyak::Operand&) = {
    &Generator::cmovo, &Generator::cmovno, &Generator::cmovb,  &Generator::cmovae,
    &Generator::cmove, &Generator::cmovne, &Generator::cmovbe, &Generator::cmova,
    &Generator::cmovs, &Generator::cmovns, &Generator::cmovp,  &Generator::cmovnp,
    &Generator::cmovl, &Generator::cmovge, &Generator::cmovle, &Generator::cmovg};

Flags flagsOf(Cond cond) {
  using enum Flags;
  constexpr Flags kFlags[] = {E, NE, L, GE, LE, G, B, AE, BE, A, E, NE};
  return kFlags[static_cast<int>(cond)];
}

void testMask(Emitter& e, const Operand& value, int bits, uint64_t mask) {
  const int lowestByte = mask == 0 ? 0 : std::countr_zero(mask) / 8;
  if (!isRegister(value.reg) && mask >> (8 * lowestByte) <= UINT8_MAX) {
    e.as.test(*e.place(value, 8, lowestByte), mask >> (8 * lowestByte));
  } else if (isRegister(value.reg) && bits < 64) {
    e.as.test(gpr(value.reg, mask <= UINT8_MAX ? 8 : 32), mask);
  } else {
    e.as.test(*e.place(value, bits), mask);
  }
}

void compareWords(Emitter& e, Cond cond, int bits, const Operand& left, const Operand& right) {
  if (testsBits(cond)) {
    if (right.isConstant()) return testMask(e, left, bits, right.number);
    e.as.test(*e.place(left, bits), gpr(right.reg, bits));
  } else if (!right.isConstant()) {
    e.as.cmp(*e.place(left, bits), gpr(right.reg, bits));
  } else if (right.number == 0 && isRegister(left.reg)) {
    e.as.test(gpr(left.reg, bits), gpr(left.reg, bits));
  } else {
    e.as.cmp(*e.place(left, bits), right.number);
  }
}

Flags compareDoubles(Emitter& e, Cond cond, const Operand& left, const Operand& right) {
  if (cond != Cond::Eq) {
    e.as.ucomisd(xmm(left.reg), *e.place(right));
    return cond == Cond::Gt ? Flags::A : Flags::AE;
  }
  // After ucomisd, no single condition code means "equal and ordered".
  e.load(kDoubleScratch, right);
  e.as.cmpeqsd(xmm(kDoubleScratch), xmm(left.reg));
  e.move(kScratch, kDoubleScratch);
  e.as.test(gpr(kScratch), gpr(kScratch));
  return Flags::NE;
}

Flags testOverflow(Emitter& e, Condition::Kind kind, const Operand& left, const Operand& right) {
  const auto apply = [&](const auto& source) {
    if (kind == Condition::Kind::SubOverflows) return e.as.cmp(gpr(left.reg), source);
    e.load(kScratch, left);
    e.as.add(gpr(kScratch), source);
  };
  if (kind != Condition::Kind::MulOverflows) {
    right.isConstant() ? apply(static_cast<uint32_t>(right.number)) : apply(*e.place(right));
  } else if (right.isConstant()) {
    e.as.imul(gpr(kScratch), gpr(left.reg), right.number);
  } else {
    e.load(kScratch, left);
    e.as.imul(gpr(kScratch), *e.place(right));
  }
  return Flags::O;
}

// Returns the flags that say that the instruction's condition holds.
Flags emitTest(Emitter& e, const Instruction& instruction) {
  const Condition condition = instruction.condition;
  const Operand& left = e.function.inputs(instruction)[0];
  const Operand& right = e.function.inputs(instruction)[1];
  Flags flags = flagsOf(condition.cond);
  if (condition.kind == Condition::Kind::Words) {
    compareWords(e, condition.cond, bitsOf(instruction.width), left, right);
  } else if (condition.kind == Condition::Kind::Doubles) {
    flags = compareDoubles(e, condition.cond, left, right);
  } else if (condition.kind == Condition::Kind::StackBelow) {
    e.as.cmp(Xbyak::util::rsp, *e.place(left));
  } else {
    flags = testOverflow(e, condition.kind, left, right);
  }
  return condition.negated ? oppositeOf(flags) : flags;
}

void jumpOnDoubleEquality(Emitter& e, const Instruction& instruction, bool equal,
                          CodeLabel target) {
  const std::span inputs = e.function.inputs(instruction);
  e.as.ucomisd(xmm(inputs[0].reg), *e.place(inputs[1]));
  const CodeLabel unequal = equal ? e.as.newLabel() : target;
  e.as.jumpIf(Flags::NE, unequal);
  e.as.jumpIf(equal ? Flags::NP : Flags::P, target);
  if (equal) e.as.bind(unequal);
}

}  // namespace

void emitJumpIf(Emitter& e, const Instruction& instruction, bool outcome, CodeLabel target) {
  const Condition condition = instruction.condition;
  if (condition.kind == Condition::Kind::Doubles && condition.cond == Cond::Eq) {
    return jumpOnDoubleEquality(e, instruction, outcome != condition.negated, target);
  }
  const Flags flags = emitTest(e, instruction);
  e.as.jumpIf(outcome ? flags : oppositeOf(flags), target);
}

void emitSetIf(Emitter& e, const Instruction& instruction) {
  const Reg to = e.function.results(instruction)[0].reg;
  const std::span inputs = e.function.inputs(instruction);
  const bool clearsFirst = !e.dependsOn(inputs[0], to) && !e.dependsOn(inputs[1], to);
  if (clearsFirst) e.loadConstant(to, 0);
  (e.as.*kSet[static_cast<int>(emitTest(e, instruction))])(gpr(to, 8));
  if (!clearsFirst) e.as.movzx(gpr(to, 32), gpr(to, 8));
}

void emitSelect(Emitter& e, const Instruction& instruction) {
  const Reg to = e.function.results(instruction)[0].reg;
  Flags flags = emitTest(e, instruction);
  const Operand* chosen = &e.function.inputs(instruction)[2];
  const Operand* otherwise = &e.function.inputs(instruction)[3];
  if (chosen->reg == to || (!chosen->isVariable() && otherwise->reg != to)) {
    std::swap(chosen, otherwise);
    flags = oppositeOf(flags);
  }
  if (!chosen->isVariable()) e.load(kScratch, *chosen, Emitter::FlagUse::Keep);
  e.load(to, *otherwise, Emitter::FlagUse::Keep);
  (e.as.*kConditionalMove[static_cast<int>(flags)])(
      gpr(to), *(chosen->isVariable() ? e.place(*chosen) : e.place(kScratch)));
}

void emitTableJump(Emitter& e, const uint8_t* table, Reg index) {
  e.loadConstant(kScratch, reinterpret_cast<int64_t>(table));
  e.as.jmp(e.as.qword[gpr64(kScratch) + gpr64(index) * sizeof(void*)]);
}

}  // namespace tusk::backend
