#pragma once

#include "profile/function_record.h"
#include "runtime/calls.h"
#include "runtime/exit_token.h"
#include "runtime/native_stack.h"
#include "zend/classes.h"
#include "zend/observers.h"

// Calls from C into PHP code, with all the effects of zend_call_function(). Code that is compiled
// is entered directly.
namespace tusk::runtime {

// A function for which zend::isCalledPlainly() holds, with all that its calls have in common. The
// caller holds its closure and its object.
class Callback {
 public:
  Callback(zend_function* function, zend_object* object, zend_class_entry* calledClass)
      : function_{function}, record_{profile::recordOf(*function)}, self_{calledClass} {
    const zend_op_array& code = function->op_array;
    // In line, unlike zend::frameBytesOf(): each call of an iterator's method comes here.
    stackBytes_ = zend_vm_calc_used_stack(0, function);
    if (object != nullptr && (code.fn_flags & ZEND_ACC_STATIC) == 0) {
      info_ |= ZEND_CALL_HAS_THIS;
      self_ = object;
    }
    if ((code.fn_flags & ZEND_ACC_CLOSURE) != 0)
      info_ |= ZEND_CALL_CLOSURE | (code.fn_flags & ZEND_ACC_FAKE_CLOSURE);
  }

  const zend_op_array& code() const { return function_->op_array; }

  // The result is undefined if it has thrown. False if the engine has refused.
  [[gnu::always_inline]] bool call(std::span<zval> arguments, zval* result) const {
    const void* entry = directEntry();
    if (entry == nullptr) [[unlikely]] {
      return callThroughEngine(arguments, result);
    }
    enter(entry, arguments, result);
    return true;
  }

  // Null if the call is better left to the engine, which also counts it towards compiling.
  [[gnu::always_inline]] const void* directEntry() const {
    if (record_ == nullptr || EG(exception) != nullptr || isInterrupted() || !hasNativeRoom() ||
        stackBytes_ > (EG(vm_stack_end) - EG(vm_stack_top)) * sizeof(zval))
      return nullptr;
    if (zend::hasObservers() && !zend::isUnobserved(*function_)) return nullptr;
    const void* entry = record_->nativeEntry;
    return entry == record_->sites().front().code ? entry : nullptr;
  }

  [[gnu::always_inline]] void enter(const void* entry, std::span<zval> arguments,
                                    zval* result) const {
    const bool isClosure = (info_ & ZEND_CALL_CLOSURE) != 0;
    if (isClosure) GC_ADDREF(ZEND_CLOSURE_OBJECT(function_));
    auto* frame = reinterpret_cast<zend_execute_data*>(EG(vm_stack_top));
    EG(vm_stack_top) = ZEND_CALL_VAR(frame, stackBytes_);
    zend_vm_init_call_frame(frame, info_, function_, arguments.size(), self_);
    zend_execute_data* caller = frame->prev_execute_data = EG(current_execute_data);
    frame->return_value = result;
    ZVAL_UNDEF(result);
    zval* parameter = ZEND_CALL_ARG(frame, 1);
    for (zval& argument : arguments) ZVAL_COPY_DEREF(parameter++, &argument);
    for (; parameter < ZEND_CALL_VAR_NUM(frame, code().num_args); ++parameter)
      ZVAL_UNDEF(parameter);

    const WordPair returned = callCompiled(frame, entry);
    const auto tag = static_cast<uint32_t>(returned.second);
    if (tag < kTagInterpret) [[likely]] {
      Z_LVAL_P(result) = static_cast<zend_long>(returned.first);
      Z_TYPE_INFO_P(result) = tag;
      EG(current_execute_data) = caller;
      // The cycle collector's destructors get their frames behind this one.
      EG(vm_stack_top) = ZEND_CALL_VAR(frame, stackBytes_);
      if (isClosure) OBJ_RELEASE(ZEND_CLOSURE_OBJECT(function_));
    } else if (tag == kTagInterpret) {
      interpretUntilHalt();
    }
    if (isInterrupted()) [[unlikely]] {
      serveInterruptAfterCallback(result);
    }
    EG(vm_stack_top) = reinterpret_cast<zval*>(frame);
    if (EG(exception) != nullptr && ZEND_USER_CODE(caller->func->type)) [[unlikely]] {
      zend_rethrow_exception(caller);
    }
  }

 private:
  bool callThroughEngine(std::span<zval> arguments, zval* result) const;

  zend_function* function_;
  const profile::FunctionRecord* record_;
  void* self_;
  uint32_t info_ = ZEND_CALL_TOP_FUNCTION | ZEND_CALL_DYNAMIC;
  uint32_t stackBytes_;
};

// For any method, of an object that the caller holds.
void callMethod(zend_function* method, zend_object* object, zval* result,
                std::span<zval> arguments = {});

// Releases such a result.
inline bool takeTruth(zval& answer) {
  const bool isTrue = i_zend_is_true(&answer);
  i_zval_ptr_dtor(&answer);
  return isTrue;
}

}  // namespace tusk::runtime
