#include "jit/backlog.h"

#include <SAPI.h>
#include <pthread.h>

#include <deque>
#include <unordered_map>

#include "jit/account.h"
#include "jit/jump_start.h"
#include "jit/pacing.h"
#include "jit/retranslate_all.h"
#include "jit/selection.h"
#include "jit/tiers.h"
#include "zend/opcache.h"

namespace tusk::jit {

struct Backlog {
  struct Due {
    profile::Site* site;
    const void* code;  // What it had when it became due.
  };
  struct Ready {
    PreparedRegion region;
    Purpose purpose;
  };

  std::vector<Due> due;
  std::unordered_map<const profile::Site*, Clock::time_point> noted;
  std::deque<Ready> ready;
  int64_t cost = 0;
  int64_t limit = 0;
  Lease lease;
};

namespace {

using profile::Site;
using profile::SiteState;

// The next request may be waiting for this worker, so it compiles for only a part of the time that
// the last one took.
constexpr int64_t kRequestPercent = 60;
constexpr int64_t kLeastLimit = 1'500'000;
constexpr uint32_t kInlinedOplines = 16;
// A site that is still hot after this long repays its translation within the request.
constexpr std::chrono::milliseconds kLongestWait{30};

Backlog& backlog() {
  std::shared_ptr<Backlog>& own = thisThread->backlog;
  if (own == nullptr) own = std::make_shared<Backlog>();
  return *own;
}

int64_t wholeBudget() { return int64_t{server.settings.compileBudget} * 1'000'000; }

bool hasTimeFor(const Site& site) {
  Backlog& own = backlog();
  if (own.limit == 0) {
    const int64_t share = (cpuNanoseconds() - request().cpuAtStart) * kRequestPercent / 100;
    own.limit = std::min(std::max(share, kLeastLimit), wholeBudget());
  }
  // A server with a saved profile is there to be warm at once.
  return own.cost < (site.record->savedNumber != 0 ? wholeBudget() : own.limit);
}

void prepare(Site& site, Purpose purpose) {
  backlog().cost += costOf(extentOf(site).reached);
  backlog().ready.push_back({prepareRegion(site, purpose), purpose});
}

// Its function is about to be compiled whole.
bool isNeedlessLoop(const Site& site) {
  const Site& entry = site.record->sites().front();
  return site.kind == Site::Kind::Loop && site.state == SiteState::Profiling &&
         hasPrologue(entry) && entry.hooked && entry.state == SiteState::Profiling;
}

// Its callers are mostly due at the same time, and if they all inline it, it never is again.
bool waitsForCallers(Site& site) {
  if (site.state != SiteState::Profiling || site.waits > 0 || !hasPrologue(site) ||
      runsToProfile(site) >= kOptimizeThreshold || extentOf(site).reached > kInlinedOplines)
    return false;
  ++site.waits;
  return true;
}

void takeUp(Backlog::Due due) {
  Site& site = *due.site;
  const Lease& lease = backlog().lease;
  if (site.code != due.code || site.state == SiteState::Interpreted) return;
  const bool mayBeNeedless = isNeedlessLoop(site) || waitsForCallers(site);
  site.countdown = mayBeNeedless ? runsToProfile(site) : 1;
  if (!lease || mayBeNeedless || !hasTimeFor(site) ||
      (site.state == SiteState::Cold && excludeIfMatched(*site.record, lease)) ||
      waitsForSavedProfile(site) || site.record->profile == nullptr)
    return;
  prepare(site, Purpose::WarmingUp);
}

void compileBacklog() {
  for (const auto& [region, purpose] : backlog().ready) {
    if (!mayCompile()) return;
    if (region.site.state == SiteState::Interpreted) continue;
    if (optimize(region, purpose, backlog().lease) && purpose == Purpose::Packing)
      countRetranslation();
  }
}

int endResponseAndCompile() {
  if (!hasBacklog()) return server.endResponse != nullptr ? server.endResponse() : SUCCESS;
  // It bails out if the visitor has gone.
  zend_try {
    if (server.endResponse != nullptr) server.endResponse();
    compileBacklog();
  }
  zend_end_try();
  endRequest();
  return server.leaveOpcache();
}

zend_result leaveOpcacheUnlessBusy() { return hasBacklog() ? SUCCESS : server.leaveOpcache(); }

// The lease is the parent's.
void dropBacklogInChild() {
  if (!thisThread.exists() || thisThread->backlog == nullptr) return;
  backlog().lease.release();
  forgetBacklog();
}

}  // namespace

void hookEndOfResponse() {
  const Settings& settings = server.settings;
  zend_module_entry* opcache = zend::findOpcache();
  if (!settings.isServer || !pacesProfiling() || !pacesOptimizing() ||
      settings.compileBudget == 0 || settings.mode != Settings::Mode::Pgo || opcache == nullptr ||
      opcache->post_deactivate_func == nullptr)
    return;
  server.leaveOpcache = std::exchange(opcache->post_deactivate_func, leaveOpcacheUnlessBusy);
  server.endResponse = std::exchange(sapi_module.deactivate, endResponseAndCompile);
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, dropBacklogInChild);
}

void unhookEndOfResponse() {
  zend_module_entry* opcache = zend::findOpcache();
  if (opcache != nullptr && opcache->post_deactivate_func == leaveOpcacheUnlessBusy)
    opcache->post_deactivate_func = server.leaveOpcache;
  if (sapi_module.deactivate == endResponseAndCompile) sapi_module.deactivate = server.endResponse;
}

bool compilesAfterResponse() { return server.leaveOpcache != nullptr; }

bool postpone(Site& site) {
  if (!compilesAfterResponse() || !site.record->cache->isShared() || !standing().hasJoined)
    return false;
  const Clock::time_point now = Clock::now();
  const auto [note, isNew] = backlog().noted.try_emplace(&site, now);
  if (now - note->second > kLongestWait) return false;
  if (isNew) backlog().due.push_back({&site, site.code});
  site.countdown = kBreakEvenRuns;
  return true;
}

void prepareBacklog() {
  if (thisThread->backlog == nullptr || backlog().due.empty()) return;
  Backlog& own = backlog();
  if (!own.lease && mayCompile()) own.lease = Lease{server.shared->cache->lease, std::try_to_lock};
  std::ranges::stable_sort(own.due, std::greater{},
                           [](const Backlog::Due& due) { return due.site->runs.get(); });
  for (const Backlog::Due& due : std::exchange(own.due, {})) takeUp(due);
  if (own.ready.empty()) own.lease = {};
}

bool addToBacklog(Site& site, Lease& lease) {
  if (!hasTimeFor(site)) return false;
  if (lease) backlog().lease = std::move(lease);
  prepare(site, Purpose::Packing);
  return true;
}

bool hasBacklog() {
  return thisThread.exists() && thisThread->backlog != nullptr && !backlog().ready.empty();
}

void forgetBacklog() { thisThread->backlog = nullptr; }

}  // namespace tusk::jit
