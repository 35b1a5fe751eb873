#include "insight/native_stack.h"

#include <unwind.h>

#include "backend/processor.h"
#include "backend/sync_record.h"
#include "insight/peek.h"

extern "C" {
#include <zend_builtin_functions.h>
}

namespace tusk::insight {
namespace {

using backend::kDwarf;
using dump::Activity;

constexpr int kNativeFrameLimit = 256;
// The interpreter calls most handlers, so the first call is a part of it.
constexpr int kHandlerDepth = 1;

template <typename Function>
uintptr_t startOf(Function* function) {
  return reinterpret_cast<uintptr_t>(function);
}

std::optional<Activity> activityOfRoutine(uintptr_t start) {
  const std::pair<uintptr_t, Activity> routines[] = {
      {startOf(zend_gc_collect_cycles), Activity::Collector},
      {startOf(zend_array_dup), Activity::ArrayCopy},
      {startOf(zend_fetch_debug_backtrace), Activity::Backtrace},
      {startOf(compile_file), Activity::Parsing},
      {startOf(compile_string), Activity::Parsing},
      {startOf(_emalloc), Activity::Memory},
      {startOf(_efree), Activity::Memory},
      {startOf(_erealloc), Activity::Memory},
      {startOf(_erealloc2), Activity::Memory},
      {startOf(zend_array_destroy), Activity::Memory},
      {startOf(zend_objects_store_del), Activity::Memory}};
  const auto* found = std::ranges::find(routines, start, [](auto each) { return each.first; });
  return found != std::end(routines) ? std::optional{found->second} : std::nullopt;
}

bool isCompiledCode(const void* address) {
  return std::ranges::any_of(databases(),
                             [&](const Database* each) { return each->cache.holdsCode(address); });
}

bool isStub(const void* address) {
  return std::ranges::any_of(std::array{server.shared.stubs, thisThread->uncached.stubs},
                             [&](std::span<const uint8_t> stubs) {
                               return address >= stubs.data() &&
                                      address < stubs.data() + stubs.size();
                             });
}

const void* callBefore(uintptr_t returnAddress) {
  const auto* call = reinterpret_cast<const void*>(returnAddress - 1);
  return isCompiledCode(call) ? call : nullptr;
}

// A stub has no frame while it saves and restores registers, but its caller is not far.
const void* findCallNear(const ucontext_t& context) {
  if (const void* call = callBefore(backend::returnAddressAtEntry(context))) return call;
  const uintptr_t stackPointer = backend::interruptionOf(context).stackPointer;
  using Words = std::array<uintptr_t, sizeof(backend::SavedRegisters) / sizeof(uintptr_t) + 2>;
  for (const uintptr_t word : peek(reinterpret_cast<const Words*>(stackPointer))) {
    if (const void* call = callBefore(word)) return call;
  }
  return nullptr;
}

// Compiled code and the stubs have no tables for unwinding, so a walk ends at the first of them.
struct Walk {
  bool goesOnPast(_Unwind_Context* frame) {
    int isInterrupted = 0;
    const uintptr_t next = _Unwind_GetIPInfo(frame, &isInterrupted);
    // The signal's handler comes first.
    if (depth < 0 && isInterrupted == 0) return true;
    ++depth;
    stack.frame = reinterpret_cast<zend_execute_data*>(_Unwind_GetGR(frame, kDwarf.phpFrame));
    stack.opline = reinterpret_cast<zend_op*>(_Unwind_GetGR(frame, kDwarf.opline));
    if (isStub(reinterpret_cast<const void*>(next))) {
      const auto* saved =
          reinterpret_cast<const backend::SavedRegisters*>(_Unwind_GetGR(frame, kDwarf.stubFrame));
      stack.instruction = callBefore(peek(&saved->returnAddress));
      return false;
    }
    stack.instruction = callBefore(next);
    if (stack.instruction != nullptr) return false;
    const uintptr_t routine = _Unwind_GetRegionStart(frame);
    if (routine == startOf(execute_ex)) {
      if (depth <= kHandlerDepth && stack.activity == Activity::Engine)
        stack.activity = Activity::Interpreter;
      return false;
    }
    // The outermost decides: the collector frees, and a copy allocates.
    stack.activity = activityOfRoutine(routine).value_or(stack.activity);
    return depth < kNativeFrameLimit;
  }

  NativeStack stack;
  int depth = -1;
};

NativeStack unwind() {
  sigjmp_buf escape;
  if (sigsetjmp(escape, 0) != 0) return {};
  thisThread->escapeFromUnwinder = &escape;
  Walk walk;
  _Unwind_Backtrace(
      [](_Unwind_Context* frame, void* state) {
        return static_cast<Walk*>(state)->goesOnPast(frame) ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  thisThread->escapeFromUnwinder = nullptr;
  return walk.stack;
}

}  // namespace

NativeStack readNativeStack(const ucontext_t& context) {
  const backend::Interruption at = backend::interruptionOf(context);
  const void* instruction = at.instruction;
  const auto* frame = static_cast<const zend_execute_data*>(at.phpFrame);
  if (isCompiledCode(instruction)) return {Activity::Compiled, instruction, frame};
  if (isStub(instruction)) return {Activity::Engine, findCallNear(context), frame};
  return unwind();
}

void escapeFromUnwinder() {
  if (!thisThread.exists()) return;
  if (sigjmp_buf* escape = std::exchange(thisThread->escapeFromUnwinder, nullptr))
    siglongjmp(*escape, 1);
}

}  // namespace tusk::insight
