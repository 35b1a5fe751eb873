#pragma once

#include <mutex>

#include "profile/function_record.h"

// A site's life. All that changes its state, or where its stub and its function's callers go, is
// here, and takes the lease as proof that no other process is doing the same.
//
//   Cold ──> Profiling ──> Compiled <──> Counted
//     │          │          ^    │          │
//     │          v          │    v          │
//     └────> Interpreted    Outdated <──────┘
//
// Live code, and code from a saved profile, goes from Cold straight to Compiled. A restart of
// opcache takes any state back to Cold.
namespace tusk::jit {

using Lease = std::unique_lock<cache::WriteLease>;

// Patches the function's oplines. It is new, or opcache has restarted and it has been unpatched.
void beginLife(profile::FunctionRecord& record);

// Does nothing, and returns false, if the diagram has no such step from the site's state.
bool moveTo(profile::SiteState state, profile::Site& site, const Lease& lease);
void install(const void* code, profile::Site& site, const Lease& lease);

// Whether the site's code is a native entry, which compiled callers call.
inline bool hasPrologue(const profile::Site& site) {
  return site.kind == profile::Site::Kind::Entry && site.record->code->function_name != nullptr;
}

// Says what interprets an opline: the engine's handler, or the recorder. This needs no lease, since
// it is one store to a word that no step of a site's life writes, and either value is right.
void setInterpreter(profile::FunctionRecord& record, uint32_t opline, const void* handler);

}  // namespace tusk::jit
