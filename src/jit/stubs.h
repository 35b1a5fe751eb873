#pragma once

#include <cstdint>

// The routines between the interpreter and compiled code, written in each target's engine_stubs.S.

extern "C" {
// The targets of a profile::Site. They are jumped to, with the site in a register.
void tusk_count();          // Counts down, and then calls jit::siteBecameHot().
void tusk_enter();          // Runs the site's code, and goes on wherever that has ended.
void tusk_interpret();      // Goes on with the site's `next`.
void tusk_watched_enter();  // Tells the census and the trace, and goes on as tusk_enter().
// The native entry of a function that the census counts.
void tusk_census_call();
// An opline's handler that calls the recorder first.
void tusk_record();
// The native entry of a function that has no translation.
void tusk_call_interpreted();
// The back end's SyncHandlers::leave.
void tusk_leave();
}

namespace tusk::jit {

// Loops past this number in one function are not entered while they run.
inline constexpr uint32_t kSiteLimit = 512;

template <typename Function>
const void* addressOf(Function* stub) {
  return reinterpret_cast<const void*>(stub);
}

void prepareStubs();
// Before a thread meets a patched opline, and whenever it has got or lost its tables.
void pointStubsAtThread();
// The handler for the opline of a function's site with this number.
const void* siteHandler(uint32_t number);
bool isTuskHandler(const void* handler);

}  // namespace tusk::jit
