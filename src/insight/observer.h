#pragma once

#include "insight/thread.h"

// Notes, while the interpreter runs, what a PHP programmer would want to know of a function.
namespace tusk::insight {

// These two are for tusk.inspect only.
void noteProfiling(FunctionRecord& record);
// The recorder is about to see `op`.
void noteOpline(zend_execute_data& frame, const zend_op& op);
// A guard has failed at the frame's opline, and the profile has yet to learn from that.
void noteFailure(runtime::ExitToken token, zend_execute_data& frame);

// With tusk.inspect, keeps the engine from freeing top-level code or a closure before the dump.
void keepReadable(FunctionRecord& record);

}  // namespace tusk::insight
