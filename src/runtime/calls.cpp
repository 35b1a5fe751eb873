#include "runtime/calls.h"

#include <algorithm>
#include <span>

#include "profile/function_record.h"
#include "runtime/arrays.h"
#include "runtime/builtin_calls.h"
#include "runtime/exit_token.h"
#include "runtime/native_stack.h"
#include "zend/builtins.h"
#include "zend/heap.h"
#include "zend/observers.h"
#include "zend/oplines.h"
#include "zend/patch_release.h"

namespace tusk::runtime {
namespace {

constexpr WordPair kInterpret{0, kTagInterpret};

// A nested interpreter takes the frame for a call from C. Then it releases extra named arguments
// after the others, and not before.
bool mayNest(const zend_execute_data* frame) {
  return hasRoomToNest() && (ZEND_CALL_INFO(frame) & ZEND_CALL_HAS_EXTRA_NAMED_PARAMS) == 0;
}

void clearSlots(zend_execute_data* frame, uint32_t first, uint32_t end) {
  for (uint32_t slot = first; slot < end; ++slot) ZVAL_UNDEF(ZEND_CALL_VAR_NUM(frame, slot));
}

uint32_t parameterSlotsOf(const zend_op_array& code) {
  return code.num_args + ((code.fn_flags & ZEND_ACC_VARIADIC) != 0 ? 1 : 0);
}

// Completes a frame that holds only its header and parameters.
void startFrame(zend_execute_data* frame) {
  zend_op_array& code = frame->func->op_array;
  const uint32_t passed = ZEND_CALL_NUM_ARGS(frame);
  const bool skipsReceiving = (code.fn_flags & ZEND_ACC_HAS_TYPE_HINTS) == 0;
  clearSlots(frame, code.num_args, code.last_var);
  frame->opline = code.opcodes + (skipsReceiving ? std::min(passed, code.num_args) : 0);
  frame->call = nullptr;
  frame->run_time_cache = runTimeCacheOf(code);
  EG(current_execute_data) = frame;
  EG(vm_stack_top) = ZEND_CALL_VAR(frame, zend::frameBytesOf(*frame->func, passed));
}

// Whether an observer has touched nothing but the parameters.
bool hasFreshLocals(const zend_execute_data* frame) {
  const zend_op_array& code = frame->func->op_array;
  const std::span locals{ZEND_CALL_VAR_NUM(frame, 0), static_cast<size_t>(code.last_var)};
  return (ZEND_CALL_INFO(frame) & ZEND_CALL_HAS_SYMBOL_TABLE) == 0 &&
         std::ranges::all_of(locals.subspan(parameterSlotsOf(code)),
                             [](const zval& local) { return Z_ISUNDEF(local); });
}

// Arguments past the declared parameters go behind the temporaries.
void moveExtraArguments(zend_execute_data* call) {
  const zend_op_array& code = call->func->op_array;
  const uint32_t distance = code.last_var + code.T - code.num_args;
  for (uint32_t slot = ZEND_CALL_NUM_ARGS(call); slot-- > code.num_args;) {
    zval* argument = ZEND_CALL_VAR_NUM(call, slot);
    if (Z_REFCOUNTED_P(argument)) ZEND_ADD_CALL_FLAG(call, ZEND_CALL_FREE_EXTRA_ARGS);
    ZVAL_COPY_VALUE(argument + distance, argument);
  }
}

// Turns the call of a missing method into one of __call or __callStatic, in the same frame, which
// the engine has made large enough. The unusual kinds are left for the engine to turn.
void redirectToMagicMethod(zend_execute_data* call) {
  zend_function* missing = call->func;
  const zend_class_entry& scope = *missing->common.scope;
  zend_function* magic =
      (missing->common.fn_flags & ZEND_ACC_STATIC) != 0 ? scope.__callstatic : scope.__call;
  if (magic->type != ZEND_USER_FUNCTION || magic->common.num_args != 2 ||
      (ZEND_CALL_INFO(call) & ZEND_CALL_HAS_EXTRA_NAMED_PARAMS) != 0)
    return;
  zval* slots = ZEND_CALL_ARG(call, 1);
  if (const uint32_t count = ZEND_CALL_NUM_ARGS(call); count != 0) {
    zend_array* arguments = newPackedArray(count);
    for (uint32_t i = 0; i < count; ++i) ZVAL_COPY_VALUE(&arguments->arPacked[i], &slots[i]);
    arguments->nNextFreeElement = arguments->nNumOfElements = arguments->nNumUsed = count;
    ZVAL_ARR(&slots[1], arguments);
  } else {
    ZVAL_EMPTY_ARRAY(&slots[1]);
  }
  ZVAL_STR(&slots[0], missing->common.function_name);
  ZEND_CALL_NUM_ARGS(call) = 2;
  call->func = magic;
  // Only the headers of some patch releases do this.
  missing->common.attributes = nullptr;
  zend_free_trampoline(missing);
}

// The first step for any interrupt. Returns whether it has thrown.
bool raiseLimits() {
  zend_atomic_bool_store_ex(&EG(vm_interrupt), false);
  if (zend_atomic_bool_load_ex(&EG(timed_out))) zend_timeout();
  return zend::raiseDelayedMemoryError();
}

// For generators and trampolines, whose frames the engine rebuilds on the way.
uintptr_t runInInterpreter(zend_execute_data* call, zval* result) {
  zend_execute_data* caller = call->prev_execute_data;
  zend_init_func_execute_data(call, &call->func->op_array, result);
  const bool isPlain =
      (call->func->common.fn_flags & (ZEND_ACC_GENERATOR | ZEND_ACC_CALL_VIA_TRAMPOLINE)) == 0;
  if (zend::hasObservers() && isPlain) zend::beginObserving(call);
  const uint32_t info = ZEND_CALL_INFO(call);
  if (!mayNest(call)) {
    startUnwinding();
    return 1;
  }
  // Without this flag a new generator takes its own reference, so there is always one to drop.
  ZEND_CALL_INFO(call) = (info | ZEND_CALL_TOP) & ~ZEND_CALL_RELEASE_THIS;
  execute_ex(call);
  if ((info & ZEND_CALL_RELEASE_THIS) != 0) {
    const bool movedToGenerator = result != nullptr && Z_TYPE_P(result) == IS_OBJECT &&
                                  Z_OBJCE_P(result) == zend_ce_generator &&
                                  Z_REFCOUNT(call->This) > 1;
    movedToGenerator ? static_cast<void>(Z_DELREF(call->This)) : OBJ_RELEASE(Z_OBJ(call->This));
  }
  zend_vm_stack_free_call_frame(call);
  return checkForException(caller);
}

}  // namespace

const zend_op* interpretOne(zend_execute_data* frame, const zend_op* op, const void* handler) {
  frame->run_time_cache = runTimeCacheOf(frame->func->op_array);
  return callHandler(frame, op, handler);
}

void setCurrentOpline(const zend_op* op) { EG(current_execute_data)->opline = op; }

bool isUnwinding() { return thisThread->unwinding != Unwinding::No; }

void startUnwinding() {
  thisThread->unwinding = Unwinding::All;
  thisThread->lastCompleted = nullptr;
}

void stopUnwinding() { thisThread->unwinding = Unwinding::No; }

void interpretUntilHalt() {
  stopUnwinding();
  execute_ex(EG(current_execute_data));
}

void completePendingCalls(zend_execute_data* frame) {
  for (zend_execute_data* call = frame->call; call != nullptr; call = call->prev_execute_data)
    cacheOfAny(*call->func);
}

void completeFrames(zend_execute_data* root) {
  // A run-time cache is allocated, and shutdown functions must not find the flag set.
  Unwinding unwinding = std::exchange(thisThread->unwinding, Unwinding::No);
  zend_execute_data*& lastCompleted = thisThread->lastCompleted;
  zend_execute_data* frame = unwinding != Unwinding::No && lastCompleted != nullptr
                                 ? lastCompleted->prev_execute_data
                                 : EG(current_execute_data);
  if (unwinding == Unwinding::No && EG(exception) != nullptr) unwinding = Unwinding::UntilTry;
  for (;; frame = frame->prev_execute_data) {
    frame->run_time_cache = cacheOfAny(*frame->func);
    completePendingCalls(frame);
    if (unwinding == Unwinding::UntilTry && frame->func->op_array.last_try_catch != 0)
      unwinding = Unwinding::No;
    if (frame == root) break;
  }
  lastCompleted = root;
  thisThread->unwinding = unwinding;
}

WordPair callInterpreted(zend_execute_data* frame) {
  startFrame(frame);
  if (zend::hasObservers()) zend::beginObserving(frame);
  return finishInInterpreter(frame);
}

WordPair enterObserved(zend_execute_data* frame, uintptr_t hasReceived) {
  constexpr WordPair kGoOn{0, kTagGoOn};
  if (hasReceived != 0) return hasFreshLocals(frame) ? kGoOn : kInterpret;
  startFrame(frame);
  const bool wantsEnd = zend::beginObserving(frame);
  return !wantsEnd && EG(exception) == nullptr && hasFreshLocals(frame)
             ? kGoOn
             : finishInInterpreter(frame);
}

WordPair finishInInterpreter(zend_execute_data* frame) {
  if (!isUnwinding() && !mayNest(frame)) startUnwinding();
  if (isUnwinding()) return kInterpret;
  ZEND_ADD_CALL_FLAG(frame, ZEND_CALL_TOP);
  // The exit may have been in an inlined callee.
  execute_ex(EG(current_execute_data));
  // The engine has released a closure, but leaves $this to the caller.
  ZEND_DEL_CALL_FLAG(frame, ZEND_CALL_TOP | ZEND_CALL_CLOSURE);
  if (EG(exception) != nullptr) {
    releaseThis(frame);
    EG(vm_stack_top) = reinterpret_cast<zval*>(frame);
    zend_rethrow_exception(frame->prev_execute_data);
    return kInterpret;
  }
  const zval* result = frame->return_value;
  if (result == nullptr) return {0, IS_NULL};
  return {static_cast<uint64_t>(Z_LVAL_P(result)), Z_TYPE_INFO_P(result)};
}

uintptr_t releaseQuietExtras(zend_execute_data* frame) {
  if ((ZEND_CALL_INFO(frame) & (ZEND_CALL_HAS_SYMBOL_TABLE | ZEND_CALL_HAS_EXTRA_NAMED_PARAMS)) !=
      0)
    return 0;
  const zend_op_array& code = frame->func->op_array;
  for (zval& extra : std::span{ZEND_CALL_VAR_NUM(frame, code.last_var + code.T),
                               ZEND_CALL_NUM_ARGS(frame) - code.num_args}) {
    if (!Z_REFCOUNTED(extra)) continue;
    if (Z_TYPE(extra) == IS_STRING) {
      zend::releaseString(Z_STR(extra));
    } else if (Z_ISREF(extra) || Z_REFCOUNT(extra) == 1 || GC_MAY_LEAK(Z_COUNTED(extra))) {
      return 0;
    } else {
      Z_DELREF(extra);
    }
    ZVAL_NULL(&extra);
  }
  return 1;
}

void releaseExtraArguments(zend_execute_data* frame) {
  const uint32_t info = ZEND_CALL_INFO(frame);
  if ((info & ZEND_CALL_HAS_SYMBOL_TABLE) != 0) {
    zend_clean_and_cache_symbol_table(frame->symbol_table);
  }
  const bool isCalledFromC = (info & ZEND_CALL_TOP) != 0;
  if (isCalledFromC) zend_vm_stack_free_extra_args_ex(info, frame);
  if ((info & ZEND_CALL_HAS_EXTRA_NAMED_PARAMS) != 0) {
    zend_free_extra_named_params(frame->extra_named_params);
  }
  if (!isCalledFromC) zend_vm_stack_free_extra_args_ex(info, frame);
}

void finishReturn(zend_execute_data* frame, uint64_t payload, uint32_t tag) {
  if (zval* result = frame->return_value) {
    Z_LVAL_P(result) = static_cast<zend_long>(payload);
    Z_TYPE_INFO_P(result) = tag;
  }
  const uint32_t info = ZEND_CALL_INFO(frame);
  zend_execute_data* caller = EG(current_execute_data) = frame->prev_execute_data;
  // Compiled code may not have said where its frame ends, and a destructor's goes there.
  if ((info & (ZEND_CALL_CLOSURE | ZEND_CALL_RELEASE_THIS)) != 0) {
    EG(vm_stack_top) =
        ZEND_CALL_VAR(frame, zend::frameBytesOf(*frame->func, ZEND_CALL_NUM_ARGS(frame)));
    if ((info & ZEND_CALL_CLOSURE) != 0) {
      OBJ_RELEASE(ZEND_CLOSURE_OBJECT(frame->func));
    } else if ((info & ZEND_CALL_TOP) == 0) {
      releaseThis(frame);
    }
  }
  if ((info & ZEND_CALL_TOP) != 0) return;
  zend_vm_stack_free_call_frame_ex(info, frame);
  checkForException(caller);
}

void releaseLocals(zend_execute_data* frame) {
  EG(current_execute_data) = frame->prev_execute_data;
  zend_free_compiled_variables(frame);
}

uint64_t finishReturnWithException(zend_execute_data* frame, uint64_t payload, uint32_t tag) {
  const bool returnsToC = (ZEND_CALL_INFO(frame) & ZEND_CALL_TOP) != 0;
  finishReturn(frame, payload, tag);
  return returnsToC ? kTagHalt : kTagInterpret;
}

void clearMissingParameters(zend_execute_data* call) {
  const zend_op_array& code = call->func->op_array;
  clearSlots(call, std::min(ZEND_CALL_NUM_ARGS(call), code.num_args), parameterSlotsOf(code));
}

uintptr_t runCall(zend_execute_data* call, zval* result) {
  zend_execute_data* caller = EG(current_execute_data);
  caller->call = call->prev_execute_data;
  call->prev_execute_data = caller;
  if (call->func->type == ZEND_INTERNAL_FUNCTION)
    return (zend::hasObservers() ? runObservedBuiltin : runBuiltin)(
        call, result,
        zend::builtinHook != nullptr ? zend::builtinHook : call->func->internal_function.handler);
  if ((call->func->common.fn_flags & ZEND_ACC_CALL_VIA_TRAMPOLINE) != 0) [[unlikely]] {
    redirectToMagicMethod(call);
  }

  const zend_function& function = *call->func;
  const profile::FunctionRecord* record = profile::recordOf(function);
  if (record == nullptr || (function.common.fn_flags & ZEND_ACC_GENERATOR) != 0 ||
      (ZEND_CALL_INFO(call) & ZEND_CALL_ALLOCATED) != 0 || !hasNativeRoom()) {
    return runInInterpreter(call, result);
  }
  call->return_value = result;
  moveExtraArguments(call);
  clearMissingParameters(call);
  const WordPair returned = callCompiled(call, record->nativeEntry);
  if (static_cast<uint32_t>(returned.second) == kTagInterpret) return 1;
  finishReturn(call, returned.first, returned.second);
  return EG(exception) != nullptr ? 1 : 0;
}

uintptr_t hasExtraArgumentsOf(const zend_execute_data* frame, uint32_t kinds) {
  const zend_op_array& code = frame->func->op_array;
  const zval* extra = ZEND_CALL_VAR_NUM(frame, code.last_var + code.T);
  for (uint32_t number = code.num_args; number < ZEND_CALL_NUM_ARGS(frame); ++number) {
    if ((kinds >> Z_TYPE_P(extra++) & 1) == 0) return 0;
  }
  return 1;
}

void collectVariadic(zend_execute_data* frame) {
  const zend_op_array& code = frame->func->op_array;
  zval* parameter = ZEND_CALL_VAR_NUM(frame, code.num_args);
  if (ZEND_CALL_NUM_ARGS(frame) <= code.num_args) {
    ZVAL_EMPTY_ARRAY(parameter);
    return;
  }
  const uint32_t count = ZEND_CALL_NUM_ARGS(frame) - code.num_args;
  zend_array* array = newPackedArray(count);
  const zval* extra = ZEND_CALL_VAR_NUM(frame, code.last_var + code.T);
  for (uint32_t i = 0; i < count; ++i) ZVAL_COPY(&array->arPacked[i], &extra[i]);
  array->nNextFreeElement = array->nNumOfElements = array->nNumUsed = count;
  ZVAL_ARR(parameter, array);
}

void serveInterruptAfterCallback(zval* result) {
  if (raiseLimits()) {
    zval_ptr_dtor(result);
    ZVAL_UNDEF(result);
  } else if (zend_interrupt_function != nullptr) {
    zend_interrupt_function(EG(current_execute_data));
  }
}

void serveInterrupt() {
  if (raiseLimits() || zend_interrupt_function == nullptr) return;
  zend_execute_data* frame = EG(current_execute_data);
  const zend_op& op = *frame->opline;
  zend_interrupt_function(frame);
  // Unwinding releases the opline's result, which it has not made, unless it only adds to it.
  const bool addsToResult = op.opcode == ZEND_ADD_ARRAY_ELEMENT || op.opcode == ZEND_ROPE_INIT ||
                            op.opcode == ZEND_ADD_ARRAY_UNPACK || op.opcode == ZEND_ROPE_ADD;
  if (EG(exception) != nullptr && zend::resultOf(op).isTemporary() && !addsToResult) {
    ZVAL_UNDEF(ZEND_CALL_VAR(frame, op.result.var));
  }
}

}  // namespace tusk::runtime
