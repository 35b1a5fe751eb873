#include <bit>

#include "backend/emit_rules.h"

namespace tusk::backend {
namespace {

using namespace Xbyak::util;

// For a target whose address is about to lose its meaning.
Operand inScratch(Emitter& e, const Operand& target) {
  e.load(kScratch, target);
  return {.kind = Operand::Kind::Variable, .reg = kScratch};
}

}  // namespace

void emitCall(Emitter& e, const Instruction& instruction) {
  e.passInputs(instruction);
  e.call(instruction.imm);
  e.takeResults(instruction);
}

void emitPreservingCall(Emitter& e, const Instruction& instruction) {
  const RegisterSet words = instruction.live & kCallerSaved & kWordRegisters;
  const RegisterSet doubles = instruction.live & kDoubleRegisters;
  const int pushed = 8 * std::popcount(words);
  int reserved = 8 * std::popcount(doubles);
  if ((e.frameBytes() + pushed + reserved) % 16 == 0) reserved += 8;
  const auto forEachDouble = [&](auto visit) {
    int offset = -8;
    forEachRegister(doubles, [&](Reg reg) { visit(xmm(reg), qword[rsp + (offset += 8)]); });
  };

  forEachRegister(words, [&](Reg reg) { e.as.push(gpr(reg)); });
  if (reserved != 0) e.as.sub(rsp, reserved);
  forEachDouble([&](const auto& reg, const auto& slot) { e.as.movsd(slot, reg); });
  e.pushedBytes = pushed + reserved;
  emitCall(e, instruction);
  e.pushedBytes = 0;
  forEachDouble([&](const auto& reg, const auto& slot) { e.as.movsd(reg, slot); });
  if (reserved != 0) e.as.add(rsp, reserved);
  for (Reg reg = kFirstDouble; reg-- > 0;) {
    if ((words & setOf(reg)) != 0) e.as.pop(gpr(reg));
  }
}

void emitCallPhp(Emitter& e, const Instruction& instruction) {
  Operand target = e.function.inputs(instruction)[0];
  const Operand& frame = e.function.inputs(instruction)[1];
  if (e.dependsOn(target, kFramePointer)) target = inScratch(e, target);
  if (!frame.isFrame()) e.move(e.framePointerSlot(), kFramePointer);
  e.load(kFramePointer, frame);
  target.isConstant() ? e.call(target.number) : e.as.call(*e.place(target));
  if (frame.isFrame()) {
    e.load(kFramePointer, Operand::frame(-frame.number));
  } else {
    e.move(kFramePointer, e.framePointerSlot());
  }
  e.takeResults(instruction);
}

void emitReturn(Emitter& e, const Instruction& instruction) {
  e.passInputs(instruction);
  e.dropFrame();
  e.as.ret();
}

void emitTailJump(Emitter& e, const Instruction& instruction) {
  Operand target = e.function.inputs(instruction)[0];
  if (target.reg == kInSlot) target = inScratch(e, target);
  e.dropFrame();
  target.isConstant() ? e.jump(target.number) : e.as.jmp(*e.place(target));
}

}  // namespace tusk::backend
