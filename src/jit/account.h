#pragma once

#include "jit/state.h"

// What profiling and compiling may cost, in nanoseconds of CPU time. An account earns a small share
// of the time that the program has run, and most of what compiled code is estimated to have saved.
// So however wrong a guess about the future is, the loss stays near that share.
//
// Each thread has an account. A server has one more, for the code that its workers share.
namespace tusk::jit {

// By measurement on libraries. Tight loops gain less, and applications more.
inline constexpr int64_t kGainPerOpline = 2;

int64_t cpuNanoseconds();
// What compiling a region of this many oplines is taken to cost.
int64_t costOf(uint32_t oplines);
inline bool usesServersAccount(const profile::FunctionRecord& record) {
  return server.settings.isServer && record.cache->isShared();
}

// As PHP starts.
void openAccounts();
// Books all that has happened since the last time. It takes a system call.
void settleAccounts();
// The most that the thread's surplus can be after settling. It takes none.
int64_t mostSurplus();
int64_t balanceFor(const profile::FunctionRecord& record);
// A negative cost is a refund.
void charge(const profile::FunctionRecord& record, int64_t cost);

}  // namespace tusk::jit
