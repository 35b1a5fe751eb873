#pragma once

#include "jit/jit.h"

// Starting the shared cache afresh, which has two causes.
//
// After a restart of opcache, other classes and functions lie at the old addresses. Opcache
// restarts only while it serves no request, so the first one that it serves again does it at once.
//
// A server *reclaims* a cache that deployments have filled. It first drains: requests stand aside
// until those that have joined the cache have ended. The records stay, as opcache points to them.
namespace tusk::jit {

// Before any worker is forked. Throws std::system_error.
void prepareForRestarts();

// Drops all that is known of opcache's former contents, if it has restarted. Returns whether
// opcache serves this request.
bool noticeRestart();
// Makes this thread forget its answers about the code of before the last fresh start.
void catchUpWithRestarts();

// False while it drains.
bool enterSharedCache();
// At the end of every request.
void leaveSharedCache();

// As a request ends, while it still keeps opcache from restarting.
void advanceReclaiming();

}  // namespace tusk::jit
