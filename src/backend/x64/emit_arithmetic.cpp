#include <utility>

#include "backend/emit_rules.h"

namespace tusk::backend {
namespace {

using namespace Xbyak::util;

template <typename Source>
void applyWordOperation(Assembler& as, Opcode op, const Xbyak::Operand& to, const Source& source) {
  switch (op) {
    case Opcode::Add:
    case Opcode::AddChecked:
      return as.add(to, source);
    case Opcode::Sub:
    case Opcode::SubChecked:
      return as.sub(to, source);
    case Opcode::And:
      return as.and_(to, source);
    case Opcode::Or:
      return as.or_(to, source);
    default:
      return as.xor_(to, source);
  }
}

bool adds(Opcode op) { return op == Opcode::Add || op == Opcode::AddChecked; }
bool subtracts(Opcode op) { return op == Opcode::Sub || op == Opcode::SubChecked; }
bool multiplies(Opcode op) { return op == Opcode::Mul || op == Opcode::MulChecked; }

void applyImmediate(Assembler& as, Opcode op, const Xbyak::Operand& to, int64_t constant) {
  if ((adds(op) || subtracts(op)) && (constant == 1 || constant == -1)) {
    return adds(op) == (constant == 1) ? as.inc(to) : as.dec(to);
  }
  if (op == Opcode::Xor && constant == -1) return as.not_(to);
  applyWordOperation(as, op, to, static_cast<uint32_t>(constant));
}

void applyInPlace(Emitter& e, Opcode op, Reg to, const Operand& source) {
  if (source.isConstant()) {
    const bool clearsUpperHalf = op == Opcode::And && source.number >= 0;
    applyImmediate(e.as, op, gpr(to, clearsUpperHalf ? 32 : 64), source.number);
  } else if (multiplies(op)) {
    e.as.imul(gpr(to), *e.place(source));
  } else {
    applyWordOperation(e.as, op, gpr(to), *e.place(source));
  }
}

// Handles the operations that x86 has in a form that overwrites no input.
bool emitThreeAddress(Emitter& e, Opcode op, Reg to, const Operand& left, const Operand& right) {
  if (multiplies(op) && right.isConstant()) {
    const bool isPlace = left.isVariable();
    if (!isPlace) e.load(to, left);
    e.as.imul(gpr(to), *(isPlace ? e.place(left) : e.place(to)), right.number);
    return true;
  }
  if (op != Opcode::Add || !isRegister(left.reg) || to == left.reg || to == right.reg) return false;
  if (right.isConstant()) {
    e.as.lea(gpr(to), ptr[gpr64(left.reg) + right.number]);
  } else if (isRegister(right.reg)) {
    e.as.lea(gpr(to), ptr[gpr64(left.reg) + gpr64(right.reg)]);
  } else {
    return false;
  }
  return true;
}

// Fits a three-address operation to `apply`, which overwrites its first operand.
template <typename Apply>
void emitTwoAddress(Emitter& e, const Instruction& instruction, Reg scratch, Apply apply) {
  const Reg to = e.function.results(instruction)[0].reg;
  const Operand& left = e.function.inputs(instruction)[0];
  const Operand& right = e.function.inputs(instruction)[1];
  if (to == left.reg || !e.dependsOn(right, to)) {
    e.load(to, left);
    apply(to, right);
  } else if (instruction.commutes() && left.isVariable()) {
    e.load(to, right);
    apply(to, left);
  } else {
    e.load(scratch, left);
    apply(scratch, right);
    e.move(to, scratch);
  }
}

template <typename Count>
void applyShift(Assembler& as, Opcode op, Reg to, const Count& count) {
  if (op == Opcode::Shl) return as.shl(gpr(to), count);
  op == Opcode::Shr ? as.shr(gpr(to), count) : as.sar(gpr(to), count);
}

void applyDouble(Assembler& as, Opcode op, Reg to, const Xbyak::Operand& source) {
  if (op == Opcode::FAdd) return as.addsd(xmm(to), source);
  if (op == Opcode::FSub) return as.subsd(xmm(to), source);
  op == Opcode::FMul ? as.mulsd(xmm(to), source) : as.divsd(xmm(to), source);
}

void applyDouble(Assembler& as, Opcode op, Reg to, Reg left, const Xbyak::Operand& right) {
  if (op == Opcode::FAdd) return as.vaddsd(xmm(to), xmm(left), right);
  if (op == Opcode::FSub) return as.vsubsd(xmm(to), xmm(left), right);
  op == Opcode::FMul ? as.vmulsd(xmm(to), xmm(left), right) : as.vdivsd(xmm(to), xmm(left), right);
}

void emitMemoryUpdate(Emitter& e, const Instruction& instruction) {
  const int bits = bitsOf(instruction.width);
  const Operand& memory = e.function.inputs(instruction)[0];
  const Operand& change = e.function.inputs(instruction)[1];
  if (change.isConstant()) {
    applyImmediate(e.as, instruction.op, *e.place(memory, bits), change.number);
  } else {
    applyWordOperation(e.as, instruction.op, *e.place(memory, bits), gpr(change.reg, bits));
  }
}

}  // namespace

void emitArithmetic(Emitter& e, const Instruction& instruction) {
  if (instruction.resultCount == 0) return emitMemoryUpdate(e, instruction);
  const Opcode op = instruction.op;
  const Reg to = e.function.results(instruction)[0].reg;
  const Operand& left = e.function.inputs(instruction)[0];
  if (op == Opcode::Lea) return e.as.lea(gpr(to), e.place(left).address());
  const Operand& right = e.function.inputs(instruction)[1];
  if (subtracts(op) && left.isConstant() && left.number == 0) {
    e.load(to, right);
    e.as.neg(gpr(to));
  } else if (!emitThreeAddress(e, op, to, left, right)) {
    emitTwoAddress(e, instruction, kScratch,
                   [&](Reg reg, const Operand& source) { applyInPlace(e, op, reg, source); });
  }
  if (instruction.state != kNone) e.as.jumpIf(Flags::O, deferExit(e));
}

void emitUndo(Emitter& e, const Instruction& instruction) {
  const std::span inputs = e.function.inputs(instruction);
  applyInPlace(e, adds(instruction.op) ? Opcode::Sub : Opcode::Add, inputs[0].reg, inputs[1]);
}

void emitShift(Emitter& e, const Instruction& instruction) {
  const Opcode op = instruction.op;
  const Reg to = e.function.results(instruction)[0].reg;
  const Operand& value = e.function.inputs(instruction)[0];
  const Operand& count = e.function.inputs(instruction)[1];
  if (count.isConstant()) {
    if (op == Opcode::Shl && count.number == 1 && isRegister(value.reg)) {
      return e.as.lea(gpr(to), ptr[gpr64(value.reg) + gpr64(value.reg)]);
    }
    e.load(to, value);
    if (count.number != 0) applyShift(e.as, op, to, static_cast<int>(count.number));
  } else if (!e.target.hasBmi2) {
    e.load(kScratch, value);
    e.load(kRcx, count);
    applyShift(e.as, op, kScratch, cl);
    e.move(to, kScratch);
  } else if (op == Opcode::Shl) {
    e.as.shlx(gpr64(to), *e.place(value), gpr64(count.reg));
  } else if (op == Opcode::Shr) {
    e.as.shrx(gpr64(to), *e.place(value), gpr64(count.reg));
  } else {
    e.as.sarx(gpr64(to), *e.place(value), gpr64(count.reg));
  }
}

void emitDivision(Emitter& e, const Instruction& instruction) {
  const Operand& left = e.function.inputs(instruction)[0];
  Operand right = e.function.inputs(instruction)[1];
  if (instruction.op == Opcode::MulHigh) {
    const bool isInRax = left.reg == kRax;
    e.load(isInRax ? kRdx : kRax, right);
    e.as.imul(*(isInRax ? e.place(kRdx) : e.place(left)));
  } else {
    if ((setOf(right.reg) & kDivisionRegisters) != 0) {
      e.move(kScratch, std::exchange(right.reg, kScratch));
    }
    e.load(kRax, left);
    e.as.cqo();
    e.as.idiv(*e.place(right));
  }
  const Operand& result = e.function.results(instruction)[0];
  e.move(result.reg, result.fixed);
}

void emitDoubleArithmetic(Emitter& e, const Instruction& instruction) {
  const Reg to = e.function.results(instruction)[0].reg;
  const std::span inputs = e.function.inputs(instruction);
  if (e.target.hasAvx && isRegister(inputs[0].reg)) {
    return applyDouble(e.as, instruction.op, to, inputs[0].reg, *e.place(inputs[1]));
  }
  emitTwoAddress(e, instruction, kDoubleScratch, [&](Reg reg, const Operand& source) {
    applyDouble(e.as, instruction.op, reg, *e.place(source));
  });
}

// sqrtsd and cvtsi2sd keep the upper half of their destination, and so would wait for its last
// writer; loading or clearing it first ends that dependency.
void emitDoubleUnary(Emitter& e, const Instruction& instruction) {
  const Reg to = e.function.results(instruction)[0].reg;
  const Operand& value = e.function.inputs(instruction)[0];
  switch (instruction.op) {
    case Opcode::FSqrt:
      e.load(to, value);
      return e.as.sqrtsd(xmm(to), xmm(to));
    case Opcode::FAbs:
      e.load(to, value);
      e.loadConstant(kDoubleScratch, INT64_MAX);
      return e.as.andps(xmm(to), xmm(kDoubleScratch));
    case Opcode::IntToDouble:
      e.loadConstant(to, 0);
      if (isRegister(value.reg)) return e.as.cvtsi2sd(xmm(to), gpr(value.reg));
      // Xbyak 6.68 encodes a memory operand of cvtsi2sd as 32 bits wide, whatever its size.
      e.load(kScratch, value);
      return e.as.cvtsi2sd(xmm(to), gpr(kScratch));
    default:
      return e.as.cvttsd2si(gpr(to), *e.place(value));
  }
}

}  // namespace tusk::backend
