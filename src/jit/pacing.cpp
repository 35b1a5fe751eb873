#include "jit/pacing.h"

#include <algorithm>
#include <chrono>

#include "jit/jit.h"

namespace tusk::jit {
namespace {

using Clock = std::chrono::steady_clock;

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

Clock::time_point started;
int64_t promisedNanoseconds = 0;

int64_t age() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - started).count();
}

// A server counts its time in requests, and a command in milliseconds.
uint32_t now() {
  return instance.settings.isServer ? instance.shared->requests.load(std::memory_order_relaxed)
                                    : age();
}

bool hasTimeToSpare() {
  const int64_t milliseconds = age();
  const int64_t allowed = kAllowanceMilliseconds + milliseconds / kEarlyShare +
                          std::max<int64_t>(milliseconds - kLeastMilliseconds, 0) / 2;
  const auto spent = static_cast<int64_t>(instance.counters.compileNanoseconds);
  return std::max(spent, promisedNanoseconds) < allowed * 1'000'000;
}

bool isWorthCompilingInCommand(profile::Site& site) {
  const int64_t runs = instance.settings.threshold;
  const bool isQuick =
      (now() - site.since) * kLeastExpectedRuns <= runs * std::max(age(), kLeastMilliseconds);
  if (++site.waits * runs < kBreakEven && !(isQuick && hasTimeToSpare())) return false;
  site.waits = 0;
  promisedNanoseconds += site.record->code->last * kNanosecondsPerOpline;
  return true;
}

}  // namespace

void startPacing() { started = Clock::now(); }

void countRequest() { instance.shared->requests.fetch_add(1, std::memory_order_relaxed); }

void startWindow(profile::Site& site) { site.since = now(); }

bool isWorthCompiling(profile::Site& site) {
  const Settings& settings = instance.settings;
  if (!settings.hasAutoThreshold || site.record->savedNumber != 0) return true;
  if (!settings.isServer) return isWorthCompilingInCommand(site);
  return now() - site.since <= uint32_t{kServerThreshold} * kMostRequestsPerRun;
}

int32_t failuresBeforeRetry(const profile::Site& site, size_t codeBytes) {
  const Settings& settings = instance.settings;
  const int32_t least = std::min(kLeastFailures, settings.optimizeThreshold + 1) << site.versions;
  if (!settings.hasAutoOptimizeThreshold) return least;
  return std::max(least, static_cast<int32_t>(codeBytes / kBytesPerFailure /
                                              (settings.isServer ? kServerEagerness : 1)));
}

// A loop is compiled again as part of its function, so it first gives that a chance.
int32_t runsToProfileLoop() {
  const Settings& settings = instance.settings;
  return settings.optimizeThreshold * (settings.hasAutoOptimizeThreshold ? kLoopPatience : 1);
}

int32_t runsToProfile(const profile::Site& site) {
  const Settings& settings = instance.settings;
  if (!settings.hasAutoOptimizeThreshold || !settings.isServer) return settings.optimizeThreshold;
  const int64_t requests = std::max(now() - site.since, 1U);
  return static_cast<int32_t>(
      std::clamp<int64_t>(int64_t{settings.threshold} * kProfiledRequests / requests,
                          kLeastProfiledRuns, kOptimizeThreshold));
}

}  // namespace tusk::jit
