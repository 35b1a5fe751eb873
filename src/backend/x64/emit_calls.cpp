#include <bit>

#include "backend/x64/emitter.h"

namespace tusk::backend {
namespace {

using namespace Xbyak::util;

void passInputs(Emitter& e, const Instruction& instruction) {
  for (const Operand& input : e.function.inputs(instruction)) e.addTransfer(input.fixed, input);
  e.emitTransfers();
}

void takeResults(Emitter& e, const Instruction& instruction) {
  for (const Operand& result : e.function.results(instruction)) {
    e.addTransfer(result.reg, result.fixed);
  }
  e.emitTransfers();
}

// For a target whose address is about to lose its meaning.
Operand inScratch(Emitter& e, const Operand& target) {
  e.load(kScratch, target);
  return {.kind = Operand::Kind::Variable, .reg = kScratch};
}

}  // namespace

void emitCall(Emitter& e, const Instruction& instruction) {
  passInputs(e, instruction);
  e.call(instruction.imm);
  takeResults(e, instruction);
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
  for (Reg reg = kXmm0; reg-- > 0;) {
    if ((words & setOf(reg)) != 0) e.as.pop(gpr(reg));
  }
}

void emitCallPhp(Emitter& e, const Instruction& instruction) {
  Operand target = e.function.inputs(instruction)[0];
  const Operand& frame = e.function.inputs(instruction)[1];
  const Xbyak::Reg framePointer = gpr(kFramePointer);
  if (e.dependsOn(target, kFramePointer)) target = inScratch(e, target);
  if (!frame.isFrame()) e.as.mov(*e.framePointerSlot(), framePointer);
  e.load(kFramePointer, frame);
  target.isConstant() ? e.call(target.number) : e.as.call(*e.place(target));
  if (frame.isFrame()) {
    e.load(kFramePointer, Operand::frame(-frame.number));
  } else {
    e.as.mov(framePointer, *e.framePointerSlot());
  }
  takeResults(e, instruction);
}

void emitReturn(Emitter& e, const Instruction& instruction) {
  passInputs(e, instruction);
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
