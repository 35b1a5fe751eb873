#pragma once

#include "jit/jit.h"

// Giving functions their records, and patching the oplines at which they can be entered.
namespace tusk::jit {

// For a function that opcache is storing.
void attachCached(zend_op_array& code);
// For a function that has no record yet, and the closures in it. Other workers may be running it.
void attachWithClosures(zend_op_array& code, Store& store);
// For a function of this request alone, and the closures in it.
void attachUncached(zend_op_array& code);
// The engine is freeing the function's oplines.
void detach(zend_op_array& code);
// Finds the record of a function that was copied before the original had one.
profile::FunctionRecord* adoptCopy(zend_op_array& code);
// Takes this record and all older ones back to how they were before any request.
void resetRecords(profile::FunctionRecord* newest);

}  // namespace tusk::jit
