#include "runtime/builtin_calls.h"

#include "profile/function_record.h"
#include "runtime/calls.h"
#include "zend/heap.h"
#include "zend/observers.h"

// The usual case calls nothing but the handler, and so has few registers to save. Each other case
// goes on in a function of its own.
namespace tusk::runtime {
namespace {

zval* unusedResultOf(zend_execute_data* call) { return ZEND_CALL_VAR(call, kUnusedResultOffset); }

zval* endOfArguments(zend_execute_data* call) {
  return ZEND_CALL_VAR_NUM(call, 0) + ZEND_CALL_NUM_ARGS(call);
}

[[gnu::noinline]] uintptr_t stopIfDisturbed(zend_execute_data* caller) {
  if (checkForException(caller) != 0) return 1;
  if ((zend::kInterruptsBuiltins || !isInterrupted()) && !profile::hasStraySymbolTable(*caller))
    return 0;
  ++caller->opline;
  return 1;
}

[[gnu::always_inline]] inline uintptr_t returnTo(zend_execute_data* caller) {
  if (EG(exception) == nullptr && (zend::kInterruptsBuiltins || !isInterrupted()) &&
      (ZEND_CALL_INFO(caller) & ZEND_CALL_HAS_SYMBOL_TABLE) == 0) [[likely]] {
    return 0;
  }
  return stopIfDisturbed(caller);
}

template <bool IsPlain>
[[gnu::noinline]] uintptr_t releaseRest(zend_execute_data* call, zval* first) {
  for (const zval& argument : std::span{first, endOfArguments(call)}) {
    if (!Z_REFCOUNTED(argument) || GC_DELREF(Z_COUNTED(argument)) != 0) continue;
    Z_TYPE(argument) == IS_STRING ? zend::deallocate(Z_STR(argument))
                                  : rc_dtor_func(Z_COUNTED(argument));
  }
  zend_execute_data* caller = call->prev_execute_data;
  if (IsPlain) {
    EG(vm_stack_top) = reinterpret_cast<zval*>(call);
    return returnTo(caller);
  }
  const uint32_t info = ZEND_CALL_INFO(call);
  if ((info & ZEND_CALL_HAS_EXTRA_NAMED_PARAMS) != 0)
    zend_free_extra_named_params(call->extra_named_params);
  i_zval_ptr_dtor(unusedResultOf(call));
  releaseThis(call);
  zend_vm_stack_free_call_frame_ex(info, call);
  return returnTo(caller);
}

template <bool IsPlain>
[[gnu::noinline]] uintptr_t leaveAfterInterrupt(zend_execute_data* call) {
  zend::serveInterruptInBuiltin(call);
  EG(current_execute_data) = call->prev_execute_data;
  return releaseRest<IsPlain>(call, ZEND_CALL_ARG(call, 1));
}

// False, having done nothing, if more is left to do than to lower the count of $this.
[[gnu::always_inline]] inline bool releaseOnlyThis(zend_execute_data* call) {
  const uint32_t info = ZEND_CALL_INFO(call);
  if ((info & (ZEND_CALL_HAS_EXTRA_NAMED_PARAMS | ZEND_CALL_ALLOCATED)) != 0 ||
      Z_REFCOUNTED_P(unusedResultOf(call)))
    return false;
  if ((info & ZEND_CALL_RELEASE_THIS) == 0) return true;
  zend_refcounted* object = Z_COUNTED(call->This);
  if (GC_REFCOUNT(object) == 1 || GC_MAY_LEAK(object)) return false;
  GC_DELREF(object);
  return true;
}

template <bool IsPlain>
[[gnu::always_inline]] inline uintptr_t leaveBuiltin(zend_execute_data* call) {
  if (zend::kInterruptsBuiltins && isInterrupted()) return leaveAfterInterrupt<IsPlain>(call);
  zend_execute_data* caller = EG(current_execute_data) = call->prev_execute_data;
  zval* end = endOfArguments(call);
  for (zval* argument = ZEND_CALL_ARG(call, 1); argument != end; ++argument) {
    if (!Z_REFCOUNTED_P(argument)) continue;
    if (Z_REFCOUNT_P(argument) == 1) return releaseRest<IsPlain>(call, argument);
    Z_DELREF_P(argument);
  }
  if (!IsPlain && !releaseOnlyThis(call)) return releaseRest<IsPlain>(call, end);
  EG(vm_stack_top) = reinterpret_cast<zval*>(call);
  return returnTo(caller);
}

[[gnu::always_inline]] inline void runHandler(zend_execute_data* call, zval* result,
                                              zif_handler handler) {
  ZVAL_NULL(result);
  EG(current_execute_data) = call;
  handler(call, result);
}

[[gnu::noinline]] uintptr_t runBetweenObservers(zend_execute_data* call, zval* result,
                                                zif_handler handler) {
  ZVAL_NULL(unusedResultOf(call));
  if (result == nullptr) result = unusedResultOf(call);
  ZVAL_NULL(result);
  EG(current_execute_data) = call;
  zend_observer_fcall_begin(call);
  handler(call, result);
  zend_observer_fcall_end(call, EG(exception) == nullptr ? result : nullptr);
  return leaveBuiltin<false>(call);
}

}  // namespace

uintptr_t runBuiltin(zend_execute_data* call, zval* result, zif_handler handler) {
  ZVAL_NULL(unusedResultOf(call));
  runHandler(call, result != nullptr ? result : unusedResultOf(call), handler);
  return leaveBuiltin<false>(call);
}

uintptr_t runObservedBuiltin(zend_execute_data* call, zval* result, zif_handler handler) {
  return zend::isUnobserved(*call->func) ? runBuiltin(call, result, handler)
                                         : runBetweenObservers(call, result, handler);
}

uintptr_t runPlainBuiltin(zend_execute_data* call, zval* result, zif_handler handler) {
  runHandler(call, result, handler);
  return leaveBuiltin<true>(call);
}

uintptr_t finishBuiltin(zend_execute_data* call) { return leaveBuiltin<false>(call); }

}  // namespace tusk::runtime
