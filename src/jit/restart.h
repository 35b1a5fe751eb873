#pragma once

#include "jit/jit.h"

// Opcache's restarts, after which other classes and functions come to lie at the old addresses.
//
// Opcache restarts only while it serves no request, so a request that it serves need look just
// once. A request that it does not serve is an outsider. That matters only with preloading: an
// outsider runs preloaded code, and may be in the middle of an old translation during the restart.
namespace tusk::jit {

// Before any worker is forked. Throws std::system_error.
void prepareForRestarts();

// Drops all that is known of opcache's former contents, if it has restarted. Returns whether
// opcache serves this request; if not, nothing that the shared profiles point to may be read.
bool noticeRestart();
// For each script that the engine has compiled or has fetched from opcache, before it runs.
void noticeScript(const zend_op_array* script);

// Opcache waits only for requests that have asked it for a script.
bool keepsOpcacheFromRestarting();
bool isOutsider();
// Empties the shared cache if a restart had to leave that until outsiders had finished.
void reclaimAfterRestart();
// At the end of a request.
void forgetRestartChecks();

}  // namespace tusk::jit
