#include "jit/account.h"

#include <pthread.h>

#include <ctime>

namespace tusk::jit {
namespace {

constexpr int64_t kCostPerTranslation = 60'000;
constexpr int64_t kCostPerOpline = 6000;
constexpr int64_t kCostPerRecording = 40;

// Enough for a short script's few hot functions.
constexpr int64_t kThreadsGrant = 1'500'000;
constexpr int64_t kServersGrant = 15'000'000;
constexpr double kThreadsShare = 0.02;
// The gain is estimated low, and short functions do not count theirs.
constexpr double kThreadsShareOfGain = 1;
constexpr double kServersShareOfGain = 0.5;
// A server's share grows to this, with the square of its requests. The longer it has lived, the
// surer it is that even seldom code will pay.
constexpr double kServersFullShare = 0.25;
constexpr double kRequestsToFullShare = 400;

double serversShare() {
  const double age = std::min(server.shared->requests / kRequestsToFullShare, 1.0);
  return kServersFullShare * age * age;
}

int64_t shareOf(int64_t amount, double share) {
  return static_cast<int64_t>(static_cast<double>(amount) * share);
}

// Each child would otherwise spend its parent's savings once more. Its clock starts at 0.
void emptyAccountInChild() {
  if (!thisThread.exists()) return;
  Account& own = thisThread->account;
  own.balance = own.surplus = own.cpu = 0;
}

}  // namespace

int64_t cpuNanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

int64_t costOf(uint32_t oplines) { return kCostPerTranslation + oplines * kCostPerOpline; }

void openAccounts() {
  thisThread->account = {.balance = kThreadsGrant, .cpu = cpuNanoseconds()};
  server.shared->balance = kServersGrant;
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, emptyAccountInChild);
}

void settleAccounts() {
  Account& own = thisThread->account;
  const auto advance = [](auto& booked, auto now) {
    return static_cast<int64_t>(now - std::exchange(booked, now));
  };
  const int64_t elapsed = advance(own.cpu, cpuNanoseconds());
  own.balance += shareOf(elapsed, kThreadsShare);
  for (const int isShared : {0, 1}) {
    // The count of oplines is an estimate, and the time is not.
    const int64_t gain =
        std::min(kGainPerOpline * advance(own.work[isShared], runtime::tables().run.work[isShared]),
                 elapsed);
    const int64_t cost =
        kCostPerRecording *
        advance(own.recordedOplines[isShared], thisThread->counters.recordedOplines[isShared]);
    if (isShared != 0 && server.settings.isServer) {
      server.shared->balance +=
          shareOf(elapsed, serversShare()) + shareOf(gain, kServersShareOfGain) - cost;
    } else {
      own.balance += shareOf(gain, kThreadsShareOfGain) - cost;
      own.surplus += shareOf(gain, kThreadsShareOfGain) - cost;
      request().privateLoss += cost - gain;
    }
  }
}

int64_t mostSurplus() {
  const Account& own = thisThread->account;
  const auto& work = runtime::tables().run.work;
  uint64_t unbooked = work[0] - own.work[0];
  if (!server.settings.isServer) unbooked += work[1] - own.work[1];
  return own.surplus +
         shareOf(kGainPerOpline * static_cast<int64_t>(unbooked), kThreadsShareOfGain);
}

int64_t balanceFor(const profile::FunctionRecord& record) {
  return usesServersAccount(record) ? server.shared->balance.load() : thisThread->account.balance;
}

void charge(const profile::FunctionRecord& record, int64_t cost) {
  if (usesServersAccount(record)) {
    server.shared->balance -= cost;
    return;
  }
  thisThread->account.balance -= cost;
  thisThread->account.surplus -= cost;
  request().privateLoss += cost;
}

}  // namespace tusk::jit
