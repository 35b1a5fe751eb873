#pragma once

#include "zend/engine.h"

// Some libraries eval() the same closure again and again. Each time would be new code, to be
// profiled and compiled anew, so an eval() that compiles to the same as an earlier one gets that
// one's oplines.
namespace tusk::extension {

// For a script that has just been compiled and has declared nothing. May replace its contents.
void shareEval(zend_op_array& script);

void startSharingEvals();
// Before the request's memory is freed.
void stopSharingEvals();

}  // namespace tusk::extension
