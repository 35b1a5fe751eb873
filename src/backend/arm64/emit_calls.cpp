#include <bit>

#include "backend/emit_rules.h"

namespace tusk::backend {

void emitCall(Emitter& e, const Instruction& instruction) {
  e.passInputs(instruction);
  e.call(instruction.imm);
  e.takeResults(instruction);
}

void emitPreservingCall(Emitter& e, const Instruction& instruction) {
  const RegisterSet kept = instruction.live & kCallerSaved;
  const int bytes = vixl::AlignUp(8 * std::popcount(kept), kStackAlignment);
  const auto forEachKept = [&](auto visit) {
    int offset = -8;
    forEachRegister(kept, [&](Reg reg) { visit(reg, Address{kStackPointer, offset += 8}); });
  };

  e.as.addConstant(kStackPointer, kStackPointer, -bytes);
  forEachKept([&](Reg reg, Address slot) { e.as.store(reg, slot); });
  e.pushedBytes = bytes;
  emitCall(e, instruction);
  e.pushedBytes = 0;
  forEachKept([&](Reg reg, Address slot) { e.as.load(reg, slot); });
  e.as.addConstant(kStackPointer, kStackPointer, bytes);
}

// A plain load of the callee's address will do: see synchronizeCores().
void emitCallPhp(Emitter& e, const Instruction& instruction) {
  const Operand& target = e.function.inputs(instruction)[0];
  const Operand& frame = e.function.inputs(instruction)[1];
  const bool losesTarget = target.reg == kFramePointer;
  if (losesTarget) e.move(kScratch, kFramePointer);
  if (!frame.isFrame()) e.move(e.framePointerSlot(), kFramePointer);
  e.load(kFramePointer, frame);
  if (target.isConstant()) {
    e.call(target.number);
  } else {
    e.as->blr(gpr(losesTarget ? kScratch : target.reg));
  }
  if (frame.isFrame()) {
    e.as.addConstant(kFramePointer, kFramePointer, -frame.number);
  } else {
    e.move(kFramePointer, e.framePointerSlot());
  }
  e.takeResults(instruction);
}

void emitReturn(Emitter& e, const Instruction& instruction) {
  e.passInputs(instruction);
  e.dropFrame();
  e.as->ret();
}

// From a page that is not guarded, a jump through any register may land at a function's start.
void emitTailJump(Emitter& e, const Instruction& instruction) {
  const Operand& target = e.function.inputs(instruction)[0];
  e.dropFrame();
  target.isConstant() ? e.jump(target.number) : e.as->br(gpr(target.reg));
}

}  // namespace tusk::backend
