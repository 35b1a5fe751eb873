#include "backend/emit_rules.h"

namespace tusk::backend {

void emitLoad(Emitter& e, const Instruction& instruction) {
  const Reg to = e.function.results(instruction)[0].reg;
  const Operand& from = e.function.inputs(instruction)[0];
  const int bytes = ir::bytesOf(instruction.width);
  if (instruction.width == ir::Width::Signed32)
    return e.as.loadSigned(to, e.addressOf(from, bytes), bytes);
  e.load(to, from, bytes);
}

void emitStore(Emitter& e, const Instruction& instruction) {
  const Operand& value = e.function.inputs(instruction)[1];
  const int bytes = ir::bytesOf(instruction.width);
  const Address to = e.addressOf(e.function.inputs(instruction)[0], bytes);
  if (!value.isConstant()) return e.as.store(value.reg, to, bytes);
  if (value.number == 0) return e.as.store(kZero, to, bytes);
  e.as.storeProduct(to, bytes, [&](Reg scratch) { e.loadConstant(scratch, value.number); });
}

void emitResolvedWord(Emitter& e, const Instruction& instruction, CodeLabel ifZero) {
  const Reg to = e.function.results(instruction)[0].reg;
  if (const auto& threads = e.target.options.threads) {
    e.as.load(to, e.relative(kThreadPointer, threads->resolveTable, 8));
    e.as.load(to, e.relative(to, instruction.imm, 8));
  } else {
    e.as.load(to, e.absolute(instruction.imm, 8));
  }
  e.as.jumpIf(JumpTest::isZero(to), ifZero);
}

}  // namespace tusk::backend
