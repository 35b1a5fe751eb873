#include <bit>

#include "backend/emit_rules.h"

namespace tusk::backend {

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
void emitCallTo(Emitter& e, const Operand& target) {
  target.isConstant() ? e.call(target.number) : e.as->blr(gpr(target.reg));
}

// From a page that is not guarded, a jump through any register may land at a function's start.
void emitJumpTo(Emitter& e, const Operand& target) {
  target.isConstant() ? e.jump(target.number) : e.as->br(gpr(target.reg));
}

void emitNativeReturn(Emitter& e) { e.as->ret(); }

}  // namespace tusk::backend
