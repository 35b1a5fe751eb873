#pragma once

#include <fmt/format.h>

#include "jit/jit.h"
#include "runtime/exit_token.h"

// With tusk.trace, the request's last entries into compiled code and exits from it.
namespace tusk::jit {

void traceEntry(const profile::Site& site);
// At the frame's opline.
void traceExit(runtime::ExitToken token, const zend_execute_data& frame);
// The code that was entered at the site has returned or yielded.
void traceReturn(const profile::Site& site);

// The oldest first. These are safe in a signal handler.
size_t traceLength();
void describeTraceEntry(size_t index, fmt::appender out);

}  // namespace tusk::jit
