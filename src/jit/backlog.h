#pragma once

#include "jit/compile.h"
#include "jit/site_life.h"

// A server compiles its shared code after the response has been sent. As a request shuts down, the
// worker takes the lease and the snapshots. It then keeps its hold on opcache and on the shared
// cache until the SAPI has ended the response, and it has compiled.
namespace tusk::jit {

// When PHP starts, and when it stops while opcache's module may still be there.
void hookEndOfResponse();
void unhookEndOfResponse();

bool compilesAfterResponse();
// Notes a site that is due, and gives it a new countdown. False if it is to be compiled at once,
// as when it stays hot in a long request.
bool postpone(profile::Site& site);

// While the request still has its classes and functions.
void prepareBacklog();
// The same for a site of retranslate-all's, whose lease it takes over. False if there is no time.
bool addToBacklog(profile::Site& site, Lease& lease);
// If so, the request ends for Tusk only with the response.
bool hasBacklog();
// At the end of every request, and before waiting for the lease.
void forgetBacklog();

}  // namespace tusk::jit
