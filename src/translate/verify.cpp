#include "translate/verify.h"

#include "runtime/verify.h"

namespace tusk::translate {
namespace {

void verifyOperand(Env& env, Operand operand) {
  ir::Builder& b = env.b;
  const Slot* slot =
      operand.isSlot() ? env.state.find(env.activation->depth, operand.offset) : nullptr;
  if (slot == nullptr || slot->bare || !slot->value.type.is(types::Stored)) return;
  Value value = slot->value;
  if (slot->isDirty() && !value.mayBeCounted() && value.tag->isConst()) return;
  // Knowing the type spares compiled code this load, so memory may contradict it unnoticed.
  if (!slot->isDirty()) {
    Instr* frame = env.frame().address;
    const ir::AliasSet where = env.state.isVisibleLocal(*slot) ? alias::Global : alias::Frame;
    value.payload = b.load(frame, operand.offset, where);
    value.tag = b.load(frame, operand.offset + kTagOffset, where, Width::Bits32);
  }
  // It does not claim to read counts, so that the passes treat them as they do without it.
  env.call(TUSK_HELPER(runtime::verifyValue, 0, alias::Volatile),
           {wordOf(b, value), value.tag, b.constant(value.type.bits()),
            b.pointer(value.baseClass()), b.pointer(env.code().filename), b.pointer(env.op)},
           ir::Rep::None);
}

}  // namespace

void verifyOperands(Env& env) {
  const zend_op& op = *env.op;
  verifyOperand(env, zend::op1(op));
  // A foreach writes its second operand.
  if (op.opcode != ZEND_FE_FETCH_R && op.opcode != ZEND_FE_FETCH_RW) {
    verifyOperand(env, zend::op2(op));
  }
  if (zend::hasOpData(op)) verifyOperand(env, zend::opData(op));
}

}  // namespace tusk::translate
