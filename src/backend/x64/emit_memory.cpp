#include "backend/emit_rules.h"

namespace tusk::backend {

void emitLoad(Emitter& e, const Instruction& instruction) {
  const Reg to = e.function.results(instruction)[0].reg;
  const Operand& from = e.function.inputs(instruction)[0];
  switch (instruction.width) {
    case ir::Width::Bits64:
      return e.load(to, from);
    case ir::Width::Bits32:
      return e.as.mov(gpr(to, 32), *e.place(from, 32));
    case ir::Width::Signed32:
      return e.as.movsxd(gpr64(to), *e.place(from, 32));
    case ir::Width::Bits16:
    case ir::Width::Bits8:
      return e.as.movzx(gpr(to, 32), *e.place(from, bitsOf(instruction.width)));
  }
}

void emitStore(Emitter& e, const Instruction& instruction) {
  const Operand& to = e.function.inputs(instruction)[0];
  const Operand& value = e.function.inputs(instruction)[1];
  const int bits = bitsOf(instruction.width);
  if (value.isConstant()) return e.as.mov(*e.place(to, bits), value.number);
  if (holdsDoubles(value.reg)) return e.as.movsd(e.place(to).address(), xmm(value.reg));
  e.as.mov(*e.place(to, bits), gpr(value.reg, bits));
}

void emitResolvedWord(Emitter& e, const Instruction& instruction, CodeLabel ifZero) {
  const Reg to = e.function.results(instruction)[0].reg;
  if (const auto& threads = e.target.options.threads) {
    e.as.mov(gpr(to), e.as.qword[gpr64(kThreadPointer) + threads->resolveTable]);
    e.as.mov(gpr(to), e.as.qword[gpr64(to) + instruction.imm]);
  } else if (e.target.canAddress(instruction.imm, false)) {
    e.as.mov(gpr(to), *e.absolute(instruction.imm));
  } else {
    e.loadConstant(to, instruction.imm);
    e.as.mov(gpr(to), e.as.qword[gpr64(to)]);
  }
  e.as.test(gpr(to), gpr(to));
  e.as.jumpIf(Flags::E, ifZero);
}

}  // namespace tusk::backend
