#include <bit>

#include "backend/selection.h"

namespace tusk::backend {
namespace {

using ir::Op;

bool commutes(const ir::Instr& instr) {
  return instr.has(ir::Commutes) || instr.is(Op::FAdd) || instr.is(Op::FMul);
}

// Uses lea where it does the work of two instructions.
bool selectAsLea(Selection& s, const ir::Instr& add) {
  const ir::Instr* sum = &add;
  int64_t offset = 0;
  if (add.args[1]->isConst()) {
    sum = add.args[0];
    offset = add.args[1]->imm;
    const bool small = offset > -(1 << 30) && offset < (1 << 30);
    if (!small || !sum->is(Op::Add) || !s.hasOneUse(sum) || !s.isCheapToSink(sum)) return false;
  }
  if (sum->args[0]->isConst() || sum->args[1]->isConst()) return false;
  const AddressPattern address = *matchSum(s, *sum, offset, ir::Width::Bits64);
  if (address.scale == 1 && address.displacement == 0) return false;
  s.emit(Opcode::Lea, s.result(&add), {s.memory(address)});
  return true;
}

bool selectCheapMultiply(Selection& s, const ir::Instr& mul, const ir::Instr* value,
                         int64_t factor) {
  if (std::has_single_bit<uint64_t>(factor)) {
    s.emit(Opcode::Shl, s.result(&mul),
           {s.anywhere(value), Operand::constant(std::countr_zero<uint64_t>(factor))});
    return true;
  }
  if (factor != 3 && factor != 5 && factor != 9) return false;
  s.emit(Opcode::Lea, s.result(&mul), {s.memory({value, value, static_cast<uint8_t>(factor - 1)})});
  return true;
}

bool selectZeroExtension(Selection& s, const ir::Instr& instr, const ir::Instr* value,
                         int64_t mask) {
  if (mask != UINT8_MAX && mask != UINT16_MAX && mask != UINT32_MAX) return false;
  const ir::Width width = mask == UINT8_MAX    ? ir::Width::Bits8
                          : mask == UINT16_MAX ? ir::Width::Bits16
                                               : ir::Width::Bits32;
  s.emit(Opcode::Load, s.result(&instr), {value->isConst() ? s.inRegister(value) : s.source(value)})
      .width = width;
  return true;
}

void selectShift(Selection& s, const ir::Instr& instr) {
  const ir::Instr* count = instr.args[1];
  const Opcode op = opcodeOf(instr.op);
  if (count->isConst()) {
    s.emit(op, s.result(&instr), {s.anywhere(instr.args[0]), Operand::constant(count->imm & 63)});
  } else if (s.target.hasBmi2) {
    s.emit(op, s.result(&instr), {s.registerOrSlot(instr.args[0]), s.inRegister(count)});
  } else {
    s.emit(op, s.result(&instr), {s.anywhere(instr.args[0]), s.anywhere(count)}).clobbers =
        setOf(kRcx);
  }
}

bool isSameAccess(const ir::Instr* load, const ir::Instr& store) {
  return load != nullptr && load->args[0] == store.args[0] && load->imm == store.imm &&
         ir::bytesOf(load->width) == ir::bytesOf(store.width);
}

}  // namespace

void selectArithmetic(Selection& s, const ir::Instr& instr) {
  if (instr.is(Op::Shl) || instr.is(Op::Shr) || instr.is(Op::Sar)) return selectShift(s, instr);
  if (instr.is(Op::Add) && selectAsLea(s, instr)) return;

  const ir::Instr* left = instr.args[0];
  const ir::Instr* right = instr.args[1];
  if (commutes(instr) && !isConstant(right) && (isConstant(left) || s.foldableWordLoad(left))) {
    std::swap(left, right);
  }
  if (right->isConst()) {
    if (instr.is(Op::Mul) && selectCheapMultiply(s, instr, left, right->imm)) return;
    if (instr.is(Op::And) && selectZeroExtension(s, instr, left, right->imm)) return;
    if (instr.is(Op::Sub) && right->imm != INT64_MIN) {
      s.emit(Opcode::Add, s.result(&instr), {s.anywhere(left), s.immediate(-right->imm)});
      return;
    }
  }
  Instruction& emitted =
      s.emit(opcodeOf(instr.op), s.result(&instr), {s.anywhere(left), s.source(right)});
  if (instr.state != nullptr) s.attachState(emitted);
}

bool selectUpdateInPlace(Selection& s, const ir::Instr& store) {
  const ir::Instr& update = *store.args[1];
  const bool hasMemoryForm = update.is(Op::Add) || update.is(Op::Sub) || update.is(Op::And) ||
                             update.is(Op::Or) || update.is(Op::Xor);
  if (!hasMemoryForm || !s.hasOneUse(&update)) return false;
  const ir::Instr* old = update.args[0];
  const ir::Instr* change = update.args[1];
  if (commutes(update) && isSameAccess(s.foldableLoad(change), store)) std::swap(old, change);
  if (!isSameAccess(s.foldableLoad(old), store)) return false;
  s.emit(opcodeOf(update.op), {s.memoryOf(store), s.stored(change, store.width)}).width =
      store.width;
  return true;
}

void selectHardwareDivision(Selection& s, const ir::Instr& instr) {
  const bool isRemainder = instr.is(Op::Mod);
  Operand result = s.result(&instr);
  result.fixed = isRemainder ? kRdx : kRax;
  Operand dividend = s.anywhere(instr.args[0]);
  dividend.fixed = kRax;
  const Operand divisor = s.registerOrSlot(instr.args[1]);
  s.emit(isRemainder ? Opcode::Mod : Opcode::Div, result, {dividend, divisor}).clobbers =
      kDivisionRegisters;
}

Operand selectHighProduct(Selection& s, Operand value, int64_t factor) {
  const Operand product = s.temporary();
  Operand high = product;
  high.fixed = kRdx;
  s.emit(Opcode::MulHigh, high, {value, Operand::constant(factor)}).clobbers = kDivisionRegisters;
  return product;
}

}  // namespace tusk::backend
