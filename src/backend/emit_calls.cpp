#include "backend/emit_rules.h"

namespace tusk::backend {
namespace {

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

void emitCallPhp(Emitter& e, const Instruction& instruction) {
  Operand target = e.function.inputs(instruction)[0];
  const Operand& frame = e.function.inputs(instruction)[1];
  if (e.dependsOn(target, kFramePointer)) target = inScratch(e, target);
  if (!frame.isFrame()) e.move(e.framePointerSlot(), kFramePointer);
  e.load(kFramePointer, frame);
  emitCallTo(e, target);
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
  emitNativeReturn(e);
}

void emitTailJump(Emitter& e, const Instruction& instruction) {
  Operand target = e.function.inputs(instruction)[0];
  if (target.reg == kInSlot) target = inScratch(e, target);
  e.dropFrame();
  emitJumpTo(e, target);
}

}  // namespace tusk::backend
