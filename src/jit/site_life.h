#pragma once

#include <mutex>

#include "profile/function_record.h"

// A site's life. All that changes its state, or where its stub and its function's callers go, is
// here, and takes the lease as proof that no other process is doing the same.
//
//   Cold ──> Profiling ──> Compiled <──> Counted
//                           ^    │          │
//                           │    v          │
//                           Outdated <──────┘
//
// Dormant may come between Cold and Profiling. Brief takes the place of Compiled for very short
// code, and is never counted. Live code, and code from a saved profile, goes from Cold straight to
// Compiled. Any of the last three goes to Withdrawn, and from there to Compiled with new code. Any
// state goes to Interpreted, for good. Starting the cache afresh takes all back to Cold, but for an
// excluded function's.
namespace tusk::jit {

using Lease = std::unique_lock<cache::WriteLease>;

// Patches the function's oplines. It is new, or has been unpatched as the cache starts afresh.
void beginLife(profile::FunctionRecord& record);

// Does nothing, and returns false, if the diagram has no such step from the site's state.
bool moveTo(profile::SiteState state, profile::Site& site, const Lease& lease);
void install(const void* code, profile::SiteState state, profile::Site& site, const Lease& lease);

// Whether the site's code is a native entry, which compiled callers call.
inline bool hasPrologue(const profile::Site& site) {
  return site.kind == profile::Site::Kind::Entry && site.record->code->function_name != nullptr;
}

// Before the recorder replaces any handler. False if there is no room.
bool keepHandlers(profile::FunctionRecord& record);
// Says what interprets an opline: the engine's handler, or the recorder. This needs no lease, since
// it never replaces a site's stub, and either value is right.
void setInterpreter(profile::FunctionRecord& record, uint32_t opline, const void* handler);

}  // namespace tusk::jit
