#pragma once

#include "jit/compile.h"
#include "jit/site_life.h"
#include "runtime/exit_token.h"

// When a function is profiled, compiled, and compiled again.
namespace tusk::jit {

// An empty profile, not yet the record's; null if the cache is full.
profile::FunctionProfile* makeProfile(profile::FunctionRecord& record);
// For a site whose function has no profile. It may turn out to be excluded.
void beginProfiling(profile::Site& site, const Lease& lease);
// The site's countdown has run out, with `frame` about to run its opline.
void siteBecameHot(profile::Site& site, zend_execute_data& frame);
// Whether the site has code that retranslate-all may make again.
bool mayRetranslate(const profile::Site& site);
// Makes the site's next version. False if there is none, and it keeps what it has.
bool optimize(const PreparedRegion& region, Purpose purpose, const Lease& lease);
// Compiled code calls a function that has no translation.
void countUnhookedCall(zend_execute_data& frame);
// Profiles the opline, and returns the engine's handler for it.
const void* recordOpline(zend_execute_data& frame, const zend_op& op);
// A guard has failed, and `frame` is at the opline where it did.
void countFailure(runtime::ExitToken token, zend_execute_data& frame);
// The tracelet for a link, made now if need be; null if it cannot be had yet.
const void* follow(profile::Link& link, zend_execute_data& frame);

}  // namespace tusk::jit
