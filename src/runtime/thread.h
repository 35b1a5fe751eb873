#pragma once

#include <optional>
#include <random>

#include "profile/function_record.h"
#include "runtime/request_table.h"
#include "zend/threads.h"

namespace tusk::runtime {

class Callback;
class LazySync;

struct NativeStack {
  uintptr_t top = 0;
  size_t bytes = 0;
};

// Whether compiled callers are returning at once, for the interpreter to resume them.
enum class Unwinding : uint8_t { No, All, UntilTry };

// All that the helpers keep from one call to the next.
struct Thread {
  Tables* tables = nullptr;  // Null until the thread can run compiled code.
  size_t passingCount = 0;
  bool hasCallees = false;
  uint64_t shadowChangesSeen = 0;

  NativeStack ownStack;
  NativeStack currentStack;   // That one, or a Fiber's.
  uintptr_t ownStackEnd = 0;  // 0 for a process's first thread, whose stack grows.
  bool allowsCompiledCode = false;

  // No PHP code runs while these are set, and nothing may bail out.
  Unwinding unwinding = Unwinding::No;
  zend_execute_data* lastCompleted = nullptr;
  // Set only while the engine offers roots and runs no PHP code, so neither Fibers nor a longjmp
  // can strand it.
  LazySync* syncForCollector = nullptr;

  const Callback* comparator = nullptr;  // Of the sort that is about to compare.
  std::optional<bool> sortsMakeRoots;
  bool sortsAlwaysCopy = false;

  std::minstd_rand exitDice;
  std::minstd_rand slowPathDice;
  bool stressesSlowPaths = false;
};

inline constexpr zend::ThreadLocal<Thread> thisThread;

inline Tables& tables() { return *thisThread->tables; }

// Where among the executor's globals compiled code finds the tables, in a thread-safe PHP.
inline int32_t tablesOffset() {
  return static_cast<int32_t>(offsetof(zend_executor_globals, reserved) +
                              profile::recordSlot * sizeof(void*));
}

// What a word of the tables is called in an ir::Op::Resolve: its address, or for threads its
// offset.
inline int64_t resolveBase() {
  return zend::kIsThreadSafe ? 0 : reinterpret_cast<int64_t>(thisThread->tables);
}

inline const void*& resolvedWord(int64_t immediate) {
  return *reinterpret_cast<const void**>(reinterpret_cast<int64_t>(thisThread->tables) + immediate -
                                         resolveBase());
}

}  // namespace tusk::runtime
