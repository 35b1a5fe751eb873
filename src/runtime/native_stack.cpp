#include "runtime/native_stack.h"

#include <sys/resource.h>

#include <pthread.h>
#include <unistd.h>
#include <algorithm>

namespace tusk::runtime {
namespace {

constexpr size_t kShare = 32;
constexpr size_t kMostBytes = size_t{256} << 10;
// A smaller stack may have no room for the compiler, or even for one slow path.
constexpr size_t kSmallestStack = size_t{128} << 10;

[[gnu::always_inline]] inline void useStack(NativeStack stack) {
  thisThread->currentStack = stack;
  const size_t allowed = std::min(stack.bytes / kShare, kMostBytes);
  const bool hasRoom = thisThread->allowsCompiledCode && stack.bytes >= kSmallestStack;
  RunState& run = tables().run;
  run.nativeStackFloor = hasRoom ? stack.top - allowed : UINTPTR_MAX;
  run.nestingFloor = hasRoom ? stack.top - allowed / 2 : UINTPTR_MAX;
}

void onFiberSwitch(zend_fiber_context*, zend_fiber_context* to) {
  if (thisThread->tables == nullptr) return;
  const auto* stack = reinterpret_cast<const zend::FiberStack*>(to->stack);
  if (stack == nullptr) return useStack(thisThread->ownStack);
  useStack({reinterpret_cast<uintptr_t>(stack->bottom + stack->size), stack->size});
}

}  // namespace

void watchNativeStacks() { zend_observer_fiber_switch_register(onFiberSwitch); }

void findNativeStack() {
  pthread_attr_t attributes;
  if (gettid() == getpid()) {
    rlimit limit{};
    getrlimit(RLIMIT_STACK, &limit);
    thisThread->ownStack.bytes = limit.rlim_cur;
  } else if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void* end = nullptr;
    pthread_attr_getstack(&attributes, &end, &thisThread->ownStack.bytes);
    pthread_attr_destroy(&attributes);
    thisThread->ownStackEnd = reinterpret_cast<uintptr_t>(end);
  }
  allowCompiledCode(false);
}

void allowCompiledCode(bool isAllowed) {
  thisThread->allowsCompiledCode = isAllowed;
  useStack(thisThread->currentStack);
}

void measureNativeStack() {
  NativeStack& own = thisThread->ownStack;
  own.top = nativeStackPointer();
  // A server may have used much of it by now.
  if (thisThread->ownStackEnd != 0) own.bytes = own.top - thisThread->ownStackEnd;
  useStack(own);
}

}  // namespace tusk::runtime
