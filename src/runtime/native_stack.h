#pragma once

#include "runtime/thread.h"

// PHP's calls take no native stack, and compiled ones do; a call from C back into compiled code
// takes more than one into the interpreter. So compiled code runs only near the top of a native
// stack, and whatever lies deeper is interpreted. That bounds what Tusk adds, and leaves the
// compiler room.
namespace tusk::runtime {

// Once, when the extension starts.
void watchNativeStacks();
// Once for each thread, when it has its tables.
void findNativeStack();
// At a request's first script, which will run at about this depth of the thread's own stack.
void measureNativeStack();

// While compiled code is forbidden, no part of any stack has room for it.
void allowCompiledCode(bool isAllowed);

[[gnu::always_inline]] inline uintptr_t nativeStackPointer() {
  return reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
}

inline bool hasNativeRoom() { return nativeStackPointer() >= tables().run.nativeStackFloor; }

// An interpreter that compiled code starts keeps the native frames above it, so it gets only half.
inline bool hasRoomToNest() { return nativeStackPointer() >= tables().run.nestingFloor; }

}  // namespace tusk::runtime
