#include "runtime/callables.h"

#include "runtime/calls.h"
#include "runtime/thread.h"
#include "zend/lifetime.h"
#include "zend/oplines.h"

namespace tusk::runtime {
namespace {

zend_function* search(zend::Class ce, zend_string* name, zend::Class scope) {
  zend_string* lowercase = zend_string_tolower(name);
  const auto* found =
      ce != nullptr ? zend::findMethod(ce, lowercase, scope) : zend::findFunction(lowercase);
  zend_string_release_ex(lowercase, false);
  const bool isPlain = found != nullptr && (found->common.fn_flags & ZEND_ACC_STATIC) == 0;
  if (!isPlain) return nullptr;
  auto* callee = const_cast<zend_function*>(found);
  cacheOfAny(*callee);
  return callee;
}

zend_function* find(zend::Class ce, zend_string* name, zend::Class scope) {
  if (!ZSTR_IS_INTERNED(name)) return search(ce, name, scope);
  const uintptr_t hash =
      reinterpret_cast<uintptr_t>(name) / 8 + reinterpret_cast<uintptr_t>(ce) / 16;
  NamedCallee& entry = tables().callees[hash % tables().callees.size()];
  if (entry.name != name || entry.ce != ce || entry.scope != scope ||
      entry.callee.get() == nullptr) {
    const auto callee = zend::RequestPointer<zend_function>::of(search(ce, name, scope));
    if (!callee) return nullptr;
    entry = {name, ce, scope, *callee};
    thisThread->hasCallees = true;
  }
  return entry.callee.get();
}

struct Call {
  zend_function* callee = nullptr;
  zend_object* object = nullptr;
  uint32_t info = 0;
};

zval* valueOf(zend_execute_data& frame, zend::Operand operand) {
  if (operand.isConstant()) return const_cast<zval*>(operand.literal);
  return operand.isSlot() ? ZEND_CALL_VAR(&frame, operand.offset) : &frame.This;
}

Call findMethodCall(const zval& object, const zval& name, zend::Class scope, uint32_t info) {
  if (Z_TYPE(object) != IS_OBJECT || Z_TYPE(name) != IS_STRING ||
      Z_OBJ_HT(object)->get_method != zend_std_get_method)
    return {};
  return {find(Z_OBJCE(object), Z_STR(name), scope), Z_OBJ(object), info | ZEND_CALL_HAS_THIS};
}

Call findCall(zend_execute_data& frame, const zend_op& op) {
  const zval& name = *valueOf(frame, zend::op2(op));
  zend::Class scope = frame.func->common.scope;
  if (op.opcode == ZEND_INIT_METHOD_CALL) {
    return findMethodCall(*valueOf(frame, zend::op1(op)), name, scope,
                          op.op1_type != IS_UNUSED ? ZEND_CALL_RELEASE_THIS : 0);
  }
  if (Z_TYPE(name) == IS_STRING)
    return {find(nullptr, Z_STR(name), nullptr), nullptr, ZEND_CALL_DYNAMIC};
  // Freeing a temporary array could start the cycle collector.
  if (Z_TYPE(name) != IS_ARRAY || (zend::op2(op).isTemporary() && Z_REFCOUNT(name) == 1) ||
      !HT_IS_PACKED(Z_ARR(name)) || Z_ARR(name)->nNumUsed != 2)
    return {};
  const zval* pair = Z_ARR(name)->arPacked;
  const Call call =
      findMethodCall(pair[0], pair[1], scope, ZEND_CALL_DYNAMIC | ZEND_CALL_RELEASE_THIS);
  // call_user_func() has rules of its own for the others.
  constexpr uint32_t kVisibility = ZEND_ACC_PUBLIC | ZEND_ACC_CHANGED;
  return call.callee != nullptr && (call.callee->common.fn_flags & kVisibility) == ZEND_ACC_PUBLIC
             ? call
             : Call{};
}

}  // namespace

bool namesCalleeByValue(const zend_op& op) {
  return op.opcode == ZEND_INIT_USER_CALL || op.opcode == ZEND_INIT_DYNAMIC_CALL ||
         (op.opcode == ZEND_INIT_METHOD_CALL && op.op2_type != IS_CONST);
}

const zend_op* beginNamedCall(zend_execute_data* frame, const zend_op* op, const void* handler) {
  const Call found = findCall(*frame, *op);
  if (found.callee == nullptr) return interpretOne(frame, op, handler);
  // With this count taken, releasing the operands runs no destructor.
  if ((found.info & ZEND_CALL_RELEASE_THIS) != 0) GC_ADDREF(found.object);
  for (const zend::Operand operand : {zend::op2(*op), zend::op1(*op)}) {
    if (operand.isTemporary()) zval_ptr_dtor_nogc(valueOf(*frame, operand));
  }
  zend_execute_data* call =
      zend_vm_stack_push_call_frame(found.info, found.callee, op->extended_value, found.object);
  call->prev_execute_data = std::exchange(frame->call, call);
  return op + 1;
}

}  // namespace tusk::runtime
