#pragma once

#include "zend/engine.h"

// A worker may evaluate the same closure, or include the same template without opcache, again and
// again. Each time would be new code, to be profiled and compiled anew. So a script that compiles
// to the same as an earlier one of the request gets that one's oplines.
namespace tusk::extension {

// For a script that has just been compiled and has declared nothing. May replace its contents.
void shareScript(zend_op_array& script);

void startSharingScripts();
// Before the request's memory is freed.
void stopSharingScripts();

}  // namespace tusk::extension
