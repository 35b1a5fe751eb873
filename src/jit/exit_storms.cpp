#include "jit/exit_storms.h"

#include "jit/pacing.h"
#include "jit/site_life.h"
#include "jit/state.h"

namespace tusk::jit {
namespace {

using profile::Site;
using runtime::ExitReason;
using runtime::ExitToken;

constexpr uint32_t kWindow = 4096;
// With less time than this from one exit to the next, they take a fifth of it or more.
constexpr std::chrono::nanoseconds kStormyGap{200};
constexpr double kOplinesPerExit = 20;
constexpr uint8_t kStrikesOfLostCause = 6;

bool isLostCause(const Site& site, ExitToken token) {
  if (site.record->profile == nullptr || token.version != site.versions) return false;
  if (token.isFailure() ? site.strikes < kStrikesOfLostCause : token.reason != ExitReason::Planned)
    return false;
  const Extent extent = extentOf(site);
  const zend_op* next = EG(current_execute_data)->opline;
  const profile::LoopProfile* loop = profile::loopAt(site.record->profile->loops, site.opline);
  const bool hasEndedLoop =
      loop != nullptr && EG(exception) == nullptr && !token.isFailure() &&
      (next < site.record->oplines + loop->first || next > site.record->oplines + loop->last);
  return extent.perRun * (hasEndedLoop ? extent.runsPerEntry : 1) < kOplinesPerExit;
}

void giveUp(Site& site) {
  const Lease lease{site.record->cache->lease, std::try_to_lock};
  if (!lease || site.state == profile::SiteState::Interpreted) return;
  moveTo(profile::SiteState::Interpreted, site, lease);
  ++storeOf(*site.record).totals.givenUp;
}

}  // namespace

void watchExit(ExitToken token) {
  ExitWatch& watch = thisThread->exitWatch;
  auto* site = token.kind != runtime::ExitKind::Link
                   ? reinterpret_cast<Site*>(uintptr_t{token.subject})
                   : nullptr;
  // A majority vote.
  if (watch.lead == 0) watch.leader = site;
  watch.lead += watch.leader == site ? 1 : -1;
  if (thisThread->counters.exits % kWindow != 0 || !pacesOptimizing()) return;
  const ExitWatch window = std::exchange(watch, {Clock::now()});
  if (watch.since - window.since < kWindow * kStormyGap && site != nullptr &&
      site == window.leader && window.lead > kWindow / 2 && isLostCause(*site, token))
    giveUp(*site);
}

}  // namespace tusk::jit
