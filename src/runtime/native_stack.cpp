#include "runtime/native_stack.h"

#include <sys/resource.h>

#include <algorithm>

namespace tusk::runtime {
namespace {

constexpr size_t kShare = 32;
constexpr size_t kMostBytes = size_t{256} << 10;
// A smaller stack may have no room for the compiler, or even for one slow path.
constexpr size_t kSmallestStack = size_t{128} << 10;

size_t ownStackBytes = 0;
uintptr_t ownStackTop = 0;

uintptr_t currentTop = 0;
size_t currentBytes = 0;
bool allowsCompiledCode = false;

void useStack(uintptr_t top, size_t bytes) {
  currentTop = top;
  currentBytes = bytes;
  const size_t allowed = std::min(bytes / kShare, kMostBytes);
  const bool hasRoom = allowsCompiledCode && bytes >= kSmallestStack;
  RunState& run = requestTable->run;
  run.nativeStackFloor = hasRoom ? top - allowed : UINTPTR_MAX;
  run.nestingFloor = hasRoom ? top - allowed / 2 : UINTPTR_MAX;
}

void onFiberSwitch(zend_fiber_context*, zend_fiber_context* to) {
  const auto* stack = reinterpret_cast<const zend::FiberStack*>(to->stack);
  if (stack == nullptr) return useStack(ownStackTop, ownStackBytes);
  useStack(reinterpret_cast<uintptr_t>(stack->bottom + stack->size), stack->size);
}

}  // namespace

void watchNativeStacks() {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  ownStackBytes = limit.rlim_cur;
  zend_observer_fiber_switch_register(onFiberSwitch);
  allowCompiledCode(false);
}

void allowCompiledCode(bool isAllowed) {
  allowsCompiledCode = isAllowed;
  useStack(currentTop, currentBytes);
}

void measureNativeStack() {
  ownStackTop = nativeStackPointer();
  useStack(ownStackTop, ownStackBytes);
}

}  // namespace tusk::runtime
