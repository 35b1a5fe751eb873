#include "jit/pacing.h"

#include <algorithm>
#include <bit>

#include "jit/account.h"
#include "jit/dormancy.h"
#include "jit/jit.h"

namespace tusk::jit {
namespace {

using profile::FunctionRecord;
using profile::Site;

// Gains may pay for code that has shown only this part of the runs that it needs.
constexpr int64_t kMostOptimism = 16;
// Then even a total loss is a small part of the time that the code has taken.
constexpr double kSurePromise = 16;
// A large function may overdraw the account, or small ones would always come first.
constexpr double kCoveredShare = 0.6;
constexpr uint32_t kMostDepositedOplines = 150;
constexpr int kMostDoubt = 6;
// The runs that short-lived code needs double whenever so many hot scripts have been freed. Their
// room does not come back before the request ends.
constexpr uint32_t kDeadScriptsPerDoubling = 8;
// A new version that the account cannot pay for waits for this many more failures.
constexpr int32_t kUnpaidFailures = 2000;
constexpr int32_t kLeastFailures = 12;
// Each of these waits twice as long as the one before.
constexpr int kEarlyVersions = 4;
// A large region waits longer, since it takes longer to compile.
constexpr int64_t kBytesPerFailure = 4;
// A server will go on failing for much longer than it has.
constexpr int kServerEagerness = 16;
constexpr int kLoopPatience = 4;
// Code that runs seldom is profiled for about this many requests, so that warming up comes to an
// end.
constexpr int kProfiledRequests = 20;
constexpr int kLeastProfiledRuns = 8;

uint32_t requestCount() { return server.shared->requests.load(std::memory_order_relaxed); }

bool wait(Site& site) {
  countOn(site);
  return false;
}

bool mayBeShortLived(const FunctionRecord& record) {
  return record.code->function_name == nullptr ||
         (record.enclosing == nullptr && (record.code->fn_flags & ZEND_ACC_CLOSURE) != 0);
}

// Code is expected to run as often again as it has, unless its like has been dying early.
int64_t expectedRuns(const Site& site) {
  uint32_t doublings = 0;
  if (!site.record->cache->isShared()) {
    doublings = thisThread->account.doubt;
    if (mayBeShortLived(*site.record))
      doublings += request().deadHotScripts / kDeadScriptsPerDoubling;
  }
  return site.runs >> std::min(doublings, 31U);
}

// `promise` is the expected gain over the cost.
bool isAffordable(int64_t cost, double promise) {
  if (promise >= kSurePromise) return true;
  if (promise * kMostOptimism < 1) return false;
  const auto price = static_cast<double>(cost);
  if (promise < 1 && static_cast<double>(mostSurplus()) < price / promise) return false;
  settleAccounts();
  const Account& own = thisThread->account;
  return promise >= 1 ? static_cast<double>(own.balance) >= price * kCoveredShare
                      : static_cast<double>(own.surplus) >= price / promise;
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

bool pacesProfiling() {
  return server.settings.hasAutoThreshold && server.settings.profileStressSeed == 0;
}

bool pacesOptimizing() {
  return server.settings.hasAutoOptimizeThreshold && server.settings.profileStressSeed == 0;
}

void paceNewRequest() {
  server.shared->requests.fetch_add(1, std::memory_order_relaxed);
  request().cpuAtStart = thisThread->account.cpu;
}

void paceEndOfRequest() {
  if (!server.settings.isServer || !pacesProfiling()) return;
  settleAccounts();
  int& doubt = thisThread->account.doubt;
  if (const int64_t loss = request().privateLoss; loss != 0)
    doubt = std::clamp(doubt + (loss > 0 ? 1 : -1), 0, kMostDoubt);
}

void countOn(Site& site) {
  constexpr uint32_t kLongestWait = 1 << 16;
  const uint32_t runs =
      std::clamp<uint32_t>(site.runs / 4, server.settings.threshold, kLongestWait);
  site.countdown = static_cast<int32_t>(runs);
  if (site.runs < UINT32_MAX - runs) site.runs += runs;
}

void startCountdown(Site& site) {
  const Settings& settings = server.settings;
  site.countdown = settings.profileStressSeed != 0
                       ? randomRuns(site, settings.threshold, settings.hasAutoThreshold)
                       : settings.threshold;
  site.runs = site.countdown;
  site.since = requestCount();
}

int64_t depositFor(const FunctionRecord& record) {
  return record.savedNumber != 0 ? 0 : costOf(std::min(record.code->last, kMostDepositedOplines));
}

bool isWorthProfiling(Site& site) {
  const FunctionRecord& record = *site.record;
  if (!pacesProfiling() || record.savedNumber != 0) return true;
  if (usesServersAccount(record)) return isWorthProfilingInServer(site);
  // Profiling a long function costs about a quarter of compiling it.
  const uint32_t profiled = site.kind == Site::Kind::Entry ? record.code->last / 4 : 0;
  const double promise = static_cast<double>(expectedRuns(site)) / kBreakEvenRuns;
  return isAffordable(std::max(depositFor(record), costOf(profiled)), promise) || wait(site);
}

Extent extentOf(const Site& site) {
  const profile::FunctionProfile& seen = *site.record->profile;
  const profile::LoopProfile* loop =
      site.kind == Site::Kind::Loop ? profile::loopAt(seen.loops, site.opline) : nullptr;
  const uint32_t end = loop != nullptr ? loop->last + 1 : site.record->code->last;
  Extent extent;
  for (uint32_t index = loop != nullptr ? loop->first : site.opline; index < end; ++index) {
    const uint32_t count = seen.oplines[index].count;
    extent.reached += count != 0 ? 1 : 0;
    extent.perRun += count;
  }
  const double runs = std::max(seen.oplines[site.opline].count.get(), 1U);
  extent.perRun /= runs;
  if (loop != nullptr) extent.runsPerEntry = runs / std::max(loop->entries.get(), 1U);
  return extent;
}

// The deposit has paid for a region of the usual size. A larger one may run only a little of itself
// each time, as a long `switch` does.
bool isWorthOptimizing(Site& site) {
  const FunctionRecord& record = *site.record;
  if (!pacesProfiling() || !pacesOptimizing() || record.savedNumber != 0 ||
      usesServersAccount(record))
    return true;
  const Extent extent = extentOf(site);
  if (extent.reached <= kMostDepositedOplines && !record.hasCode()) return true;
  const int64_t cost = costOf(extent.reached);
  const double gain = static_cast<double>(expectedRuns(site) * kGainPerOpline) * extent.perRun;
  return isAffordable(cost, gain / static_cast<double>(cost)) || wait(site);
}

bool isWorthAnotherVersion(Site& site) {
  if (!pacesProfiling() || !pacesOptimizing() || site.waits > 0 || site.record->savedNumber != 0 ||
      (server.settings.isServer && server.settings.compileBudget == 0))
    return true;
  settleAccounts();
  if (balanceFor(*site.record) > 0) return true;
  ++site.waits;
  site.countdown = kUnpaidFailures + static_cast<int32_t>(extentOf(site).reached) * kLeastFailures;
  return false;
}

int32_t failuresBeforeRetry(const Site& site, size_t codeBytes) {
  constexpr int kMostDoublings = 30;
  const Settings& settings = server.settings;
  int64_t failures = std::min(kLeastFailures, settings.optimizeThreshold + 1);
  if (pacesOptimizing()) {
    const auto bytes = static_cast<int64_t>(codeBytes) / (settings.isServer ? kServerEagerness : 1);
    failures = std::max(failures << std::min<int>(site.versions, kEarlyVersions),
                        bytes / kBytesPerFailure);
  }
  return static_cast<int32_t>(
      std::min<int64_t>(failures << std::min<int>(site.strikes, kMostDoublings), INT32_MAX));
}

int32_t runsToProfile(const profile::Site& site) {
  const Settings& settings = server.settings;
  if (settings.profileStressSeed != 0)
    return randomRuns(site, settings.optimizeThreshold, settings.hasAutoOptimizeThreshold);
  if (!settings.hasAutoOptimizeThreshold) return settings.optimizeThreshold;
  // A loop is compiled again as part of its function, so it first gives that a chance.
  if (site.kind == profile::Site::Kind::Loop) return settings.optimizeThreshold * kLoopPatience;
  if (!settings.isServer) return settings.optimizeThreshold;
  const int64_t requests = std::max(requestCount() - site.since, 1U);
  return static_cast<int32_t>(std::clamp<int64_t>(int64_t{site.runs} * kProfiledRequests / requests,
                                                  kLeastProfiledRuns, kOptimizeThreshold));
}

}  // namespace tusk::jit
