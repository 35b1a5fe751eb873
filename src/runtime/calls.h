#pragma once

#include "backend/sync_point.h"
#include "zend/threads.h"

extern "C" const zend_op* tusk_call_handler(zend_execute_data*, const zend_op*, const void*);
extern "C" tusk::backend::WordPair tusk_call_compiled(zend_execute_data*, const void* code,
                                                      const void* threadPointer);

// Calls between compiled code, the interpreter and built-ins. docs/architecture.md has the
// protocol.
namespace tusk::runtime {

using backend::WordPair;

// Keeps the registers that C expects kept, which compiled code does not.
inline WordPair callCompiled(zend_execute_data* frame, const void* code) {
  return tusk_call_compiled(frame, code, zend::executorGlobals());
}

inline void** runTimeCacheOf(zend_op_array& code) {
  if (RUN_TIME_CACHE(&code) == nullptr) [[unlikely]] {
    zend_init_func_run_time_cache(&code);
  }
  return static_cast<void**>(RUN_TIME_CACHE(&code));
}

inline void** cacheOfAny(zend_function& function) {
  return ZEND_USER_CODE(function.type) ? runTimeCacheOf(function.op_array) : nullptr;
}

inline void*& cacheSlot(zend_function& function, uint32_t offset) {
  return runTimeCacheOf(function.op_array)[offset / sizeof(void*)];
}

inline bool isInterrupted() { return zend_atomic_bool_load_ex(&EG(vm_interrupt)); }

inline void releaseThis(zend_execute_data* call) {
  if ((ZEND_CALL_INFO(call) & ZEND_CALL_RELEASE_THIS) != 0) OBJ_RELEASE(Z_OBJ(call->This));
}

inline uintptr_t checkForException(zend_execute_data* caller) {
  if (EG(exception) == nullptr) [[likely]] {
    return 0;
  }
  zend_rethrow_exception(caller);
  return 1;
}

// Runs one opline in the engine's handler function, and returns the opline that it chose next.
const zend_op* interpretOne(zend_execute_data* frame, const zend_op* op, const void* handler);
// The same for a handler that does not use the run-time cache.
inline constexpr auto callHandler = tusk_call_handler;
// Makes `op` the place where the current frame goes on.
void setCurrentOpline(const zend_op* op);

// The native entry of a function that has no translation.
WordPair callInterpreted(zend_execute_data* frame);
// At the start of a function whose observers have yet to choose, or have chosen a handler. Returns
// the tag kTagGoOn, or else what the function is to return.
WordPair enterObserved(zend_execute_data* frame, uintptr_t hasReceived);
inline constexpr uint32_t kTagGoOn = 0x40000000;
// After a side exit in a function that compiled code called, finishes that call: in a nested
// interpreter, or else by giving up the native stack.
WordPair finishInInterpreter(zend_execute_data* frame);
// Gives the calls that the frame has begun their run-time caches, on which the interpreter relies.
void completePendingCalls(zend_execute_data* frame);
// Gives the frames from the current one down to `root` what compiled code leaves out of them.
// With an exception on its way, the callers unwind too, up to the first that has a `try`.
void completeFrames(zend_execute_data* root);

// While this holds, each compiled caller returns at once; the interpreter will resume them.
bool isUnwinding();
void startUnwinding();
void stopUnwinding();
// For compiled code that C has entered and that has returned kTagInterpret.
void interpretUntilHalt();

// Stands for the handler of any frameless built-in.
using FramelessHandler = void(zval* result, zval* first, zval* second, zval* third);

// What is left to do once a compiled function has released its locals.
void releaseExtraArguments(zend_execute_data* frame);
// Does as much of that as can run no PHP code, and returns whether that was all.
uintptr_t releaseQuietExtras(zend_execute_data* frame);
void releaseLocals(zend_execute_data* frame);
// Returns what the function then returns in place of a tag.
uint64_t finishReturnWithException(zend_execute_data* frame, uint64_t payload, uint32_t tag);
void finishReturn(zend_execute_data* frame, uint64_t payload, uint32_t tag);

// Makes the current frame's innermost pending call, whatever it is. It returns 0 if the caller can
// go on; otherwise the current frame's opline says where the interpreter does.
uintptr_t runCall(zend_execute_data* call, zval* result);

void clearMissingParameters(zend_execute_data* call);
// Whether all those past the parameters have a kind that the mask has.
uintptr_t hasExtraArgumentsOf(const zend_execute_data* frame, uint32_t kinds);
void collectVariadic(zend_execute_data* frame);
// Does what the interpreter does when it sees the interrupt flag before the current opline.
void serveInterrupt();
// The same for zend_call_function(), once its callee has given this result.
void serveInterruptAfterCallback(zval* result);

}  // namespace tusk::runtime
