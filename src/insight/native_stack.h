#pragma once

#include <ucontext.h>

#include "dump/activity.h"
#include "zend/engine.h"

namespace tusk::insight {

// What the native stack says of a sample. Compiled code keeps the engine's frames up to date only
// where PHP code could look at them, so they do not tell which line has called a helper.
struct NativeStack {
  dump::Activity activity = dump::Activity::Engine;
  // The innermost PHP code is compiled if this is set, and has this instruction under way.
  const void* instruction = nullptr;
  // What that code, or else the interpreter, keeps in registers. Either may be anything.
  const zend_execute_data* frame = nullptr;
  const zend_op* opline = nullptr;
};

// In the handler of the signal that has interrupted `context`.
NativeStack readNativeStack(const ucontext_t& context);

// For the handler of a fault. It does not return if that came from a library's wrong tables for
// unwinding, while a sample was being taken.
void escapeFromUnwinder();

}  // namespace tusk::insight
