#include "backend/arm64/shifted_operand.h"
#include "backend/emit_rules.h"

namespace tusk::backend {
namespace {

using Sum = Emitter::Sum;
using FlagUse = Emitter::FlagUse;

// The operands of an instruction with one result and two inputs.
struct Binary {
  Binary(Emitter& e, const Instruction& instruction)
      : to{e.function.results(instruction)[0].reg},
        left{e.function.inputs(instruction)[0]},
        right{e.function.inputs(instruction)[1]} {}

  Reg to;
  const Operand& left;
  const Operand& right;
};

void apply(Emitter& e, Opcode op, Reg to, Reg left, const a64::Operand& right) {
  switch (op) {
    case Opcode::Add:
      return e.as->add(gpr(to), gpr(left), right);
    case Opcode::Sub:
      return e.as->sub(gpr(to), gpr(left), right);
    case Opcode::And:
      return e.as->and_(gpr(to), gpr(left), right);
    case Opcode::Or:
      return e.as->orr(gpr(to), gpr(left), right);
    default:
      return e.as->eor(gpr(to), gpr(left), right);
  }
}

a64::Operand shifted(Reg reg, ShiftedOperand shift) {
  const a64::Shift kind = shift.op == Opcode::Shr   ? a64::LSR
                          : shift.op == Opcode::Sar ? a64::ASR
                                                    : a64::LSL;
  return {gpr(reg), kind, static_cast<unsigned>(shift.count)};
}

void emitWithConstant(Emitter& e, Opcode op, Reg to, Reg left, const Operand& constant) {
  if (op == Opcode::Add || op == Opcode::Sub)
    return e.sum(op == Opcode::Add ? Sum::Add : Sum::Subtract, FlagUse::Keep, to, left, constant);
  if (op == Opcode::Xor && constant.number == -1) return e.as->mvn(gpr(to), gpr(left));
  if (a64::Assembler::IsImmLogical(constant.number, 64))
    return apply(e, op, to, left, constant.number);
  apply(e, op, to, left, gpr(e.registerOf(constant, kOtherScratch)));
}

// fcvtzs gives 0 for NaN and the nearest word for what is out of range, but the IR has INT64_MIN
// for both. No double within the range becomes INT64_MAX.
void truncate(Emitter& e, Reg to, Reg from) {
  e.as->fcvtzs(gpr(to), fpr(from));
  e.as->fcmp(fpr(from), fpr(from));
  e.as->ccmn(gpr(to), 1, a64::VFlag, a64::vc);
  e.loadConstant(kScratch, INT64_MIN);
  e.as->csel(gpr(to), gpr(kScratch), gpr(to), a64::vs);
}

}  // namespace

void emitArithmetic(Emitter& e, const Instruction& instruction) {
  const Opcode op = instruction.op;
  const auto [to, left, right] = Binary{e, instruction};
  if (op == Opcode::MulChecked) {
    e.multiplyChecked(to, left, right);
    e.as.jumpIf(JumpTest::flags(a64::ne), deferExit(e));
  } else if (op == Opcode::AddChecked || op == Opcode::SubChecked) {
    const Sum kind = op == Opcode::AddChecked ? Sum::Add : Sum::Subtract;
    e.sum(kind, FlagUse::Set, to, e.registerOf(left, kScratch), right);
    e.as.jumpIf(JumpTest::flags(a64::vs), deferExit(e));
  } else if (op == Opcode::Mul) {
    const Reg first = e.registerOf(left, kScratch);
    e.as->mul(gpr(to), gpr(first), gpr(e.registerOf(right, kOtherScratch)));
  } else if (right.isConstant()) {
    emitWithConstant(e, op, to, e.registerOf(left, kScratch), right);
  } else {
    const Reg first = e.registerOrZero(left, kScratch);
    const Reg second = e.registerOf(right, kOtherScratch);
    apply(e, op, to, first, shifted(second, ShiftedOperand::of(instruction)));
  }
}

void emitUndo(Emitter& e, const Instruction& instruction) {
  const auto [to, left, right] = Binary{e, instruction};
  const Sum kind = instruction.op == Opcode::AddChecked ? Sum::Subtract : Sum::Add;
  e.sum(kind, FlagUse::Keep, to, to, right);
}

void emitShift(Emitter& e, const Instruction& instruction) {
  const Opcode op = instruction.op;
  const auto [to, value, count] = Binary{e, instruction};
  const Reg from = e.registerOf(value, kScratch);
  if (count.isConstant()) {
    const unsigned bits = count.number & 63;
    if (op == Opcode::Shl) return e.as->lsl(gpr(to), gpr(from), bits);
    return op == Opcode::Shr ? e.as->lsr(gpr(to), gpr(from), bits)
                             : e.as->asr(gpr(to), gpr(from), bits);
  }
  const a64::Register bits = gpr(e.registerOf(count, kOtherScratch));
  if (op == Opcode::Shl) return e.as->lslv(gpr(to), gpr(from), bits);
  op == Opcode::Shr ? e.as->lsrv(gpr(to), gpr(from), bits) : e.as->asrv(gpr(to), gpr(from), bits);
}

void emitDivision(Emitter& e, const Instruction& instruction) {
  const auto [to, left, right] = Binary{e, instruction};
  const a64::Register first = gpr(e.registerOf(left, kScratch));
  const a64::Register second = gpr(e.registerOf(right, kOtherScratch));
  if (instruction.op == Opcode::MulHigh) return e.as->smulh(gpr(to), first, second);
  if (instruction.op == Opcode::Div) return e.as->sdiv(gpr(to), first, second);
  e.as->sdiv(gpr(kAddressScratch), first, second);
  e.as->msub(gpr(to), gpr(kAddressScratch), second, first);
}

// A product and a sum are never fused: the interpreter rounds between them.
void emitDoubleArithmetic(Emitter& e, const Instruction& instruction) {
  const auto [to, left, right] = Binary{e, instruction};
  const a64::VRegister first = fpr(left.reg);
  const a64::VRegister second = fpr(e.registerOf(right, kDoubleScratch));
  switch (instruction.op) {
    case Opcode::FAdd:
      return e.as->fadd(fpr(to), first, second);
    case Opcode::FSub:
      return e.as->fsub(fpr(to), first, second);
    case Opcode::FMul:
      return e.as->fmul(fpr(to), first, second);
    default:
      return e.as->fdiv(fpr(to), first, second);
  }
}

void emitDoubleUnary(Emitter& e, const Instruction& instruction) {
  const Reg to = e.function.results(instruction)[0].reg;
  const Operand& value = e.function.inputs(instruction)[0];
  if (instruction.op == Opcode::IntToDouble)
    return e.as->scvtf(fpr(to), gpr(e.registerOf(value, kScratch)));
  const Reg from = e.registerOf(value, kDoubleScratch);
  if (instruction.op == Opcode::DoubleToInt) return truncate(e, to, from);
  instruction.op == Opcode::FSqrt ? e.as->fsqrt(fpr(to), fpr(from))
                                  : e.as->fabs(fpr(to), fpr(from));
}

}  // namespace tusk::backend
