#include <bit>
#include <utility>

#include "backend/arm64/shifted_operand.h"
#include "backend/selection.h"

namespace tusk::backend {
namespace {

using ir::Op;

Operand registerOrConstant(Selection& s, const ir::Instr* value) {
  return isConstant(value) ? s.anywhere(value) : s.inRegister(value);
}

bool isShift(const ir::Instr& instr) {
  return instr.is(Op::Shl) || instr.is(Op::Shr) || instr.is(Op::Sar);
}

bool isFoldableShift(const Selection& s, const ir::Instr* value) {
  return isShift(*value) && value->args[1]->isConst() && s.hasOneUse(value) &&
         s.isCheapToSink(value);
}

bool canShiftOperand(const ir::Instr& instr) {
  return instr.is(Op::Add) || instr.is(Op::Sub) || instr.is(Op::And) || instr.is(Op::Or) ||
         instr.is(Op::Xor);
}

bool selectAsShift(Selection& s, const ir::Instr& mul, const ir::Instr* value, uint64_t factor) {
  if (std::has_single_bit(factor)) {
    s.emit(Opcode::Shl, s.result(&mul),
           {s.inRegister(value), Operand::constant(std::countr_zero(factor))});
    return true;
  }
  if (!std::has_single_bit(factor - 1)) return false;
  const Operand operand = s.inRegister(value);
  s.emit(Opcode::Add, s.result(&mul), {operand, operand}).imm =
      ShiftedOperand{Opcode::Shl, std::countr_zero(factor - 1)}.packed();
  return true;
}

}  // namespace

void selectArithmetic(Selection& s, const ir::Instr& instr) {
  const ir::Instr* left = instr.args[0];
  const ir::Instr* right = instr.args[1];
  // Doubles stay in their order, which decides whose NaN comes out.
  if (instr.has(ir::Commutes) && !right->isConst() && (left->isConst() || isFoldableShift(s, left)))
    std::swap(left, right);
  if (instr.is(Op::Mul) && right->isConst() && selectAsShift(s, instr, left, right->imm)) return;

  const Operand first = left->isConst() ? s.anywhere(left) : s.inRegister(left);
  if (canShiftOperand(instr) && isFoldableShift(s, right)) {
    const ShiftedOperand shift{opcodeOf(right->op), static_cast<int>(right->args[1]->imm & 63)};
    s.emit(opcodeOf(instr.op), s.result(&instr), {first, s.inRegister(right->args[0])}).imm =
        shift.packed();
    return;
  }
  Instruction& emitted =
      s.emit(opcodeOf(instr.op), s.result(&instr), {first, registerOrConstant(s, right)});
  if (instr.state != nullptr) s.attachState(emitted);
}

void selectHardwareDivision(Selection& s, const ir::Instr& instr) {
  s.emit(instr.is(Op::Mod) ? Opcode::Mod : Opcode::Div, s.result(&instr),
         {registerOrConstant(s, instr.args[0]), registerOrConstant(s, instr.args[1])});
}

Operand selectHighProduct(Selection& s, Operand value, int64_t factor) {
  return s.compute(Opcode::MulHigh, {value, Operand::constant(factor)});
}

// An address has an index or an offset, and the index is scaled by the access's size or not at all.
std::optional<AddressPattern> matchSum(const Selection& s, const ir::Instr& add, int64_t offset,
                                       ir::Width width) {
  const auto scales = [&](const ir::Instr* value) {
    return value->is(Op::Shl) && s.isCheapToSink(value) &&
           value->args[1]->isConst(std::countr_zero<unsigned>(ir::bytesOf(width)));
  };
  AddressPattern address{add.args[0], add.args[1]};
  if (offset != 0 || address.index->isConst()) return std::nullopt;
  if (scales(address.base)) std::swap(address.base, address.index);
  if (scales(address.index)) {
    address.scale = ir::bytesOf(width);
    address.index = address.index->args[0];
  } else if (isFoldableShift(s, address.base) || isFoldableShift(s, address.index)) {
    return std::nullopt;
  }
  return address;
}

}  // namespace tusk::backend
