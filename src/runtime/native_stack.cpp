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

void useStack(uintptr_t top, size_t bytes) {
  const size_t allowed = std::min(bytes / kShare, kMostBytes);
  RunState& run = requestTable->run;
  run.nativeStackFloor = bytes < kSmallestStack ? UINTPTR_MAX : top - allowed;
  run.nestingFloor = bytes < kSmallestStack ? UINTPTR_MAX : top - allowed / 2;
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
}

void measureNativeStack() {
  ownStackTop = nativeStackPointer();
  useStack(ownStackTop, ownStackBytes);
}

}  // namespace tusk::runtime
