#include "jit/pacing.h"

#include <algorithm>
#include <bit>
#include <chrono>

#include "jit/jit.h"

namespace tusk::jit {
namespace {

// The runs that pay for a translation.
constexpr int64_t kBreakEven = 12000;
// A command compiles other code only if this many runs are to be expected, in as long again as it
// has run, or in a second.
constexpr int64_t kLeastExpectedRuns = 4000;
constexpr int64_t kLeastMilliseconds = 1000;
// Most commands end soon, so in its first second one spends only a share of its time on such code.
constexpr int64_t kAllowanceMilliseconds = 5;
constexpr int64_t kEarlyShare = 20;
// What compiling a function is taken to cost until it has been done.
constexpr int64_t kNanosecondsPerOpline = 8000;
// Each later version waits twice as long.
constexpr int32_t kLeastFailures = 12;
// Compiling this much takes about as long as one failure.
constexpr int64_t kBytesPerFailure = 4;
// A server will go on failing for much longer than it has.
constexpr int kServerEagerness = 16;
constexpr int kLoopPatience = 4;
// A server lives long enough for any code to pay, but the cache is for what most requests need.
constexpr int kMostRequestsPerRun = 10;
// Code that runs seldom is profiled for about this many requests, so that warming up comes to an
// end.
constexpr int kProfiledRequests = 20;
constexpr int kLeastProfiledRuns = 8;

int64_t age() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - server.started)
      .count();
}

// A server counts its time in requests, and a command in milliseconds.
uint32_t now() {
  return server.settings.isServer ? server.shared->requests.load(std::memory_order_relaxed) : age();
}

bool hasTimeToSpare() {
  const int64_t milliseconds = age();
  const int64_t allowed = kAllowanceMilliseconds + milliseconds / kEarlyShare +
                          std::max<int64_t>(milliseconds - kLeastMilliseconds, 0) / 2;
  const auto spent = static_cast<int64_t>(thisThread->counters.compileNanoseconds);
  return std::max(spent, thisThread->promisedNanoseconds) < allowed * 1'000'000;
}

bool isWorthCompilingInCommand(profile::Site& site) {
  const int64_t runs = server.settings.threshold;
  const bool isQuick =
      (now() - site.since) * kLeastExpectedRuns <= runs * std::max(age(), kLeastMilliseconds);
  if (++site.waits * runs < kBreakEven && !(isQuick && hasTimeToSpare())) return false;
  site.waits = 0;
  thisThread->promisedNanoseconds += site.record->code->last * kNanosecondsPerOpline;
  return true;
}

// For tusk.stress_profile. Each power of two is as likely as another, so that both a program that
// runs its code once and a server that warms up are caught at many moments.
int32_t randomRuns(const profile::Site& site, int32_t threshold, bool isAuto) {
  constexpr int kMostDoublings = 9;
  constexpr int kDoublingsBeyondNumber = 1;
  std::minstd_rand dice = stressDice(site);
  const int doublings =
      isAuto ? kMostDoublings
             : std::min<int>(std::bit_width<uint32_t>(threshold) + kDoublingsBeyondNumber,
                             kMostDoublings);
  return static_cast<int32_t>(1 + dice() % (1U << dice() % (doublings + 1)));
}

}  // namespace

std::minstd_rand stressDice(const profile::Site& site) {
  const zend_op_array& code = *site.record->code;
  const auto seed = static_cast<uint32_t>(server.settings.profileStressSeed);
  const uint32_t stage = site.versions + (site.record->profile != nullptr ? 1U : 0U);
  std::seed_seq seeds{seed, code.line_start, code.last, site.opline, stage};
  return std::minstd_rand{seeds};
}

void countRequest() { server.shared->requests.fetch_add(1, std::memory_order_relaxed); }

void startCountdown(profile::Site& site) {
  const Settings& settings = server.settings;
  site.countdown = settings.profileStressSeed != 0
                       ? randomRuns(site, settings.threshold, settings.hasAutoThreshold)
                       : settings.threshold;
  site.since = now();
}

bool isWorthCompiling(profile::Site& site) {
  const Settings& settings = server.settings;
  if (!settings.hasAutoThreshold || site.record->savedNumber != 0 ||
      settings.profileStressSeed != 0)
    return true;
  if (!settings.isServer) return isWorthCompilingInCommand(site);
  return now() - site.since <= uint32_t{kServerThreshold} * kMostRequestsPerRun;
}

int32_t failuresBeforeRetry(const profile::Site& site, size_t codeBytes) {
  const Settings& settings = server.settings;
  const int32_t least = std::min(kLeastFailures, settings.optimizeThreshold + 1) << site.versions;
  if (!settings.hasAutoOptimizeThreshold || settings.profileStressSeed != 0) return least;
  return std::max(least, static_cast<int32_t>(codeBytes / kBytesPerFailure /
                                              (settings.isServer ? kServerEagerness : 1)));
}

int32_t runsToProfile(const profile::Site& site) {
  const Settings& settings = server.settings;
  if (settings.profileStressSeed != 0)
    return randomRuns(site, settings.optimizeThreshold, settings.hasAutoOptimizeThreshold);
  if (!settings.hasAutoOptimizeThreshold) return settings.optimizeThreshold;
  // A loop is compiled again as part of its function, so it first gives that a chance.
  if (site.kind == profile::Site::Kind::Loop) return settings.optimizeThreshold * kLoopPatience;
  if (!settings.isServer) return settings.optimizeThreshold;
  const int64_t requests = std::max(now() - site.since, 1U);
  return static_cast<int32_t>(
      std::clamp<int64_t>(int64_t{settings.threshold} * kProfiledRequests / requests,
                          kLeastProfiledRuns, kOptimizeThreshold));
}

}  // namespace tusk::jit
