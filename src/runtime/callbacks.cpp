#include "runtime/callbacks.h"

#include "profile/function_record.h"
#include "runtime/calls.h"
#include "runtime/exit_token.h"
#include "runtime/native_stack.h"
#include "zend/patch_release.h"

namespace tusk::runtime {
namespace {

size_t stackBytesOf(const zend_op_array& code) {
  return (ZEND_CALL_FRAME_SLOT + code.last_var + code.T) * sizeof(zval);
}

// Null if the call is better left to the engine, which also counts it towards compiling.
[[gnu::always_inline]] inline const void* directEntryOf(const zend_op_array& code) {
  const profile::FunctionRecord* record = profile::recordOf(code);
  if (record == nullptr || EG(exception) != nullptr ||
      zend_atomic_bool_load_ex(&EG(vm_interrupt)) || !hasNativeRoom() ||
      stackBytesOf(code) > (EG(vm_stack_end) - EG(vm_stack_top)) * sizeof(zval))
    return nullptr;
  const void* entry = record->nativeEntry;
  return entry == record->sites().front().code ? entry : nullptr;
}

[[gnu::noinline]] void serveInterruptAfterCallback(zval* result) {
  zend_atomic_bool_store_ex(&EG(vm_interrupt), false);
  if (zend_atomic_bool_load_ex(&EG(timed_out))) zend_timeout();
  if (zend::raiseDelayedMemoryError()) {
    zval_ptr_dtor(result);
    ZVAL_UNDEF(result);
  } else if (zend_interrupt_function != nullptr) {
    zend_interrupt_function(EG(current_execute_data));
  }
}

[[gnu::always_inline]] inline void callDirectly(const void* entry, zend_function* function,
                                                zend_object* object, zend_class_entry* calledClass,
                                                std::span<zval> arguments, zval* result) {
  const zend_op_array& code = function->op_array;
  const bool hasThis = object != nullptr && (code.fn_flags & ZEND_ACC_STATIC) == 0;
  uint32_t info = ZEND_CALL_TOP_FUNCTION | ZEND_CALL_DYNAMIC | (hasThis ? ZEND_CALL_HAS_THIS : 0);
  if ((code.fn_flags & ZEND_ACC_CLOSURE) != 0) {
    GC_ADDREF(ZEND_CLOSURE_OBJECT(function));
    info |= ZEND_CALL_CLOSURE | (code.fn_flags & ZEND_ACC_FAKE_CLOSURE);
  }
  zend_execute_data* caller = EG(current_execute_data);
  auto* call = reinterpret_cast<zend_execute_data*>(EG(vm_stack_top));
  EG(vm_stack_top) = ZEND_CALL_VAR(call, stackBytesOf(code));
  zend_vm_init_call_frame(call, info, function, arguments.size(),
                          hasThis ? static_cast<void*>(object) : calledClass);
  call->prev_execute_data = caller;
  call->return_value = result;
  ZVAL_UNDEF(result);
  zval* parameter = ZEND_CALL_ARG(call, 1);
  for (zval& argument : arguments) ZVAL_COPY_DEREF(parameter++, &argument);
  for (; parameter < ZEND_CALL_VAR_NUM(call, code.num_args); ++parameter) ZVAL_UNDEF(parameter);

  const WordPair returned = callCompiled(call, entry);
  const auto tag = static_cast<uint32_t>(returned.second);
  if (tag == kTagInterpret) [[unlikely]] {
    interpretUntilHalt();
  } else if (tag != kTagHalt) {
    Z_LVAL_P(result) = static_cast<zend_long>(returned.first);
    Z_TYPE_INFO_P(result) = tag;
    EG(current_execute_data) = caller;
    // The cycle collector's destructors get their frames behind this one.
    EG(vm_stack_top) = ZEND_CALL_VAR(call, stackBytesOf(code));
    if ((info & ZEND_CALL_CLOSURE) != 0) OBJ_RELEASE(ZEND_CLOSURE_OBJECT(function));
  }
  if (zend_atomic_bool_load_ex(&EG(vm_interrupt))) [[unlikely]] {
    serveInterruptAfterCallback(result);
  }
  EG(vm_stack_top) = reinterpret_cast<zval*>(call);
  if (EG(exception) != nullptr && ZEND_USER_CODE(caller->func->type)) [[unlikely]] {
    zend_rethrow_exception(caller);
  }
}

[[gnu::noinline]] bool callThroughEngine(zend_fcall_info_cache callee, std::span<zval> arguments,
                                         zval* result) {
  zend_fcall_info call{};
  call.size = sizeof call;
  call.retval = result;
  call.params = arguments.data();
  call.param_count = arguments.size();
  call.object = callee.object;
  return zend_call_function(&call, &callee) == SUCCESS;
}

}  // namespace

bool isPlainCallback(const zend_function& function, uint32_t argumentCount) {
  constexpr uint32_t kUnusual = zend::kWarnsOnCall | ZEND_ACC_GENERATOR | ZEND_ACC_VARIADIC |
                                ZEND_ACC_RETURN_REFERENCE | ZEND_ACC_CALL_VIA_TRAMPOLINE;
  // The word has the function's type, and the modes of its first parameters.
  return function.quick_arg_flags == ZEND_USER_FUNCTION &&
         (function.common.fn_flags & kUnusual) == 0 && argumentCount <= function.common.num_args;
}

bool callBack(const zend_fcall_info_cache& callee, std::span<zval> arguments, zval* result) {
  const void* entry = directEntryOf(callee.function_handler->op_array);
  if (entry == nullptr) return callThroughEngine(callee, arguments, result);
  callDirectly(entry, callee.function_handler, callee.object, callee.called_scope, arguments,
               result);
  return true;
}

void callMethod(zend_function* method, zend_object* object, zval* result,
                std::span<zval> arguments) {
  const void* entry =
      isPlainCallback(*method, arguments.size()) ? directEntryOf(method->op_array) : nullptr;
  if (entry != nullptr) return callDirectly(entry, method, object, object->ce, arguments, result);
  zend_call_known_instance_method(method, object, result, arguments.size(), arguments.data());
}

}  // namespace tusk::runtime
