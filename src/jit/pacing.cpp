#include "jit/pacing.h"

#include <algorithm>
#include <chrono>

#include "jit/jit.h"
#include "zend/knob.h"

namespace tusk::jit {
namespace {

using Clock = std::chrono::steady_clock;

// The runs that pay for a translation.
#define kBreakEven knob("be", 4000)
// A command is expected to go on for as long as it has run, and at least this long.
constexpr int64_t kLeastMilliseconds = 1000;
// A server lives long enough for any code to pay, but the cache is for what most requests need.
constexpr int kMostRequestsPerRun = 10;
// Code that runs seldom is profiled for about this many requests, so that warming up comes to an
// end.
constexpr int kProfiledRequests = 20;
constexpr int kLeastProfiledRuns = 8;

Clock::time_point started;

int64_t age() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - started).count();
}

// A server counts its time in requests, and a command in milliseconds.
uint32_t now() {
  return instance.settings.isServer ? instance.shared->requests.load(std::memory_order_relaxed)
                                    : age();
}

}  // namespace

void startPacing() { started = Clock::now(); }

void countRequest() { instance.shared->requests.fetch_add(1, std::memory_order_relaxed); }

void startWindow(profile::Site& site) { site.since = now(); }

bool isWorthCompiling(const profile::Site& site) {
  const Settings& settings = instance.settings;
  if (!settings.hasAutoThreshold || site.record->savedNumber != 0) return true;
  const int64_t window = now() - site.since;
  const int64_t runs = settings.threshold;
  return settings.isServer ? window <= runs * kMostRequestsPerRun
                           : window * kBreakEven <= runs * std::max(age(), kLeastMilliseconds);
}

// A loop is compiled again as part of its function, so it first gives that a chance.
int32_t runsToProfileLoop() {
  const Settings& settings = instance.settings;
  return settings.optimizeThreshold * (settings.hasAutoOptimizeThreshold ? knob("lf", 4) : 1);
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
