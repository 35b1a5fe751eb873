#include <bit>

#include "backend/emit_rules.h"

namespace tusk::backend {

using namespace Xbyak::util;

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

void emitCallTo(Emitter& e, const Operand& target) {
  target.isConstant() ? e.call(target.number) : e.as.call(*e.place(target));
}

void emitJumpTo(Emitter& e, const Operand& target) {
  target.isConstant() ? e.jump(target.number) : e.as.jmp(*e.place(target));
}

void emitNativeReturn(Emitter& e) { e.as.ret(); }

}  // namespace tusk::backend
