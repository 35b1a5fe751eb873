#include "jit/dormancy.h"

#include "jit/account.h"
#include "jit/pacing.h"
#include "jit/tiers.h"

namespace tusk::jit {
namespace {

using profile::FunctionRecord;
using profile::Site;
using profile::SiteState;

// A rate is the runs in this many requests.
constexpr uint32_t kRateRequests = 16;
constexpr uint32_t kUrgentRate = 40 * kRateRequests;
// A rate is trusted once it has been seen for so long. One request says little of the next.
constexpr uint32_t kWatchedRequests = 8;
// A server lives long enough for any code to pay, but the cache is for what most requests need.
constexpr uint32_t kMostRequestsPerRun = 10;
constexpr uint32_t kRecordsPerRequest = 4096;

uint32_t rateOf(const Site& site, uint32_t requests) {
  return static_cast<uint32_t>(
      std::min<uint64_t>(uint64_t{site.runs} * kRateRequests / requests, UINT32_MAX));
}

// A loop goes on counting, since one request may make it run for long.
bool fallAsleep(Site& site, uint32_t rate) {
  if (site.kind != Site::Kind::Entry) return false;
  const Lease lease{server.shared->cache->lease, std::try_to_lock};
  if (!lease || !moveTo(SiteState::Dormant, site, lease)) return false;
  site.runs = rate;
  server.shared->dormancy.hasSleepers = server.shared->dormancy.hasPassedOver = true;
  return true;
}

void consider(FunctionRecord& record, Dormancy& dormancy, const Lease& lease) {
  Site& entry = record.sites().front();
  if (entry.state != SiteState::Dormant) return;
  if (entry.runs < dormancy.bar) {
    dormancy.hasPassedOver = true;
  } else {
    entry.since = server.shared->requests - kRateRequests;
    beginProfiling(entry, lease);
  }
}

}  // namespace

void resetDormancy(Store& store) { store.dormancy = {kUrgentRate, false, nullptr, false}; }

bool isWorthProfilingInServer(Site& site) {
  const uint32_t requests = server.shared->requests - site.since;
  if (requests > uint64_t{site.runs} * kMostRequestsPerRun) {
    startCountdown(site);
    return false;
  }
  if (server.settings.compileBudget == 0) return true;
  const uint32_t rate = rateOf(site, requests + kWatchedRequests);
  if (rate >= kUrgentRate || (rate >= server.shared->dormancy.bar && server.shared->balance > 0))
    return true;
  if (requests < kWatchedRequests || !fallAsleep(site, rateOf(site, requests))) countOn(site);
  return false;
}

void wakeDormantSites() {
  Store& store = *server.shared;
  Dormancy& dormancy = store.dormancy;
  if ((dormancy.bar == 0 && !dormancy.hasSleepers) || store.balance <= 0 || !mayCompile()) return;
  const Lease lease{store.cache->lease, std::try_to_lock};
  if (!lease) return;
  FunctionRecord*& next = dormancy.next;
  if (next == nullptr) next = store.newestRecord;
  for (uint32_t count = 0; next != nullptr; next = next->older) {
    if (++count > kRecordsPerRequest || store.balance <= 0) return;
    consider(*next, dormancy, lease);
  }
  dormancy.hasSleepers = std::exchange(dormancy.hasPassedOver, false);
  dormancy.bar = dormancy.bar * 2 / 3;
}

}  // namespace tusk::jit
