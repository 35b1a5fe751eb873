#include "jit/pacing.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>

#include "jit/jit.h"

namespace tusk::jit {
namespace {

using Clock = std::chrono::steady_clock;

int64_t knob(const char* name, int64_t value) {
  const char* text = getenv(name);
  return text ? atoi(text) : value;
}
// The executions that pay for a translation.
const int64_t kBreakEven = knob("T_BE", 4000);
// A process is expected to live as long again as it has lived, and at least this long.
constexpr int64_t kLeastMilliseconds = 1000;
// Code that a request runs less often is out of the processor's caches each time, and then the
// interpreter is as fast.
const int64_t kLeastRunsInRequest = knob("T_RR", 20);

Clock::time_point started;

int64_t age() {
  return std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - started).count();
}

}  // namespace

void startPacing() { started = Clock::now(); }

void countRequest() { instance.shared->requests.fetch_add(1, std::memory_order_relaxed); }

void startWindow(profile::Site& site) {
  site.sinceRequest = instance.shared->requests.load(std::memory_order_relaxed);
  site.sinceMillisecond = age();
}

bool isWorthCompiling(const profile::Site& site) {
  if (!instance.settings.paced || site.record->savedNumber != 0) return true;
  const int64_t runs = instance.settings.threshold;
  const int64_t now = age();
  const uint16_t requests =
      instance.shared->requests.load(std::memory_order_relaxed) - site.sinceRequest;
  const uint16_t milliseconds = now - site.sinceMillisecond;
  return requests * kLeastRunsInRequest <= runs * 10 &&
         milliseconds * kBreakEven <= runs * std::max(now, kLeastMilliseconds);
}

}  // namespace tusk::jit
