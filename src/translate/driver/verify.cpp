#include "translate/driver/verify.h"

namespace tusk::translate {
namespace {

void verifyOperand(Env& env, Operand operand) {
  Builder& b = env.b;
  const Slot* slot =
      operand.isSlot() ? env.state.find(env.activation->depth, operand.offset) : nullptr;
  if (slot == nullptr || slot->bare || !slot->value.type.is(types::Stored)) return;
  Value value = slot->value;
  // The check would make it escape.
  if (slot->isDirty() && value.literal != nullptr) return;
  if (slot->isDirty() && !value.mayBeCounted() && value.tag->isConst()) return;
  // Knowing the type spares compiled code this load, so memory may contradict it unnoticed.
  if (!slot->isDirty()) {
    Instr* frame = env.frame().address;
    value.payload = b.load(frame, env.state.fieldOf(*slot).payload());
    value.tag = b.load(frame, env.state.fieldOf(*slot).tag());
  }
  env.call(helper::verifyValue,
           {wordOf(b, value), value.tag, b.constant(value.type.bits()),
            b.pointer(value.baseClass()), b.pointer(env.code().filename), b.pointer(env.op)});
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
