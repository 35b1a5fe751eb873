#include "jit/site_life.h"

#include "jit/jit.h"
#include "jit/pacing.h"
#include "jit/stubs.h"

namespace tusk::jit {
namespace {

using profile::Site;
using profile::SiteState;

bool mayFollow(SiteState from, SiteState to) {
  using enum SiteState;
  if (from == to) return true;
  switch (to) {
    case Cold:
      return false;
    case Dormant:
      return from == Cold;
    case Profiling:
      return from == Cold || from == Dormant;
    case Compiled:
    case Brief:
      return from != Interpreted;
    case Counted:
      return from == Compiled;
    case Outdated:
      return from == Compiled || from == Brief || from == Counted;
    case Withdrawn:
      return from == Compiled || from == Brief || from == Counted || from == Outdated;
    case Interpreted:
      return true;
  }
  return false;
}

// Where the interpreter goes at the site's opline, and where compiled callers of its function go.
std::pair<const void*, const void*> routesOf(const Site& site, SiteState state) {
  switch (state) {
    case SiteState::Compiled:
      return {addressOf(server.settings.traceLength == 0 ? tusk_enter : tusk_watched_enter),
              site.code};
    case SiteState::Counted:
      return {addressOf(tusk_watched_enter), addressOf(tusk_census_call)};
    case SiteState::Brief:
      return {addressOf(tusk_interpret), site.code};
    case SiteState::Dormant:
    case SiteState::Interpreted:
      return {addressOf(tusk_interpret), addressOf(tusk_call_interpreted)};
    default:
      return {addressOf(tusk_count), addressOf(tusk_call_interpreted)};
  }
}

// Then the opline has its own handler back, which spares the interpreter the stub.
bool isBypassed(SiteState state) {
  return state == SiteState::Dormant || state == SiteState::Brief ||
         state == SiteState::Interpreted;
}

// A worker that is killed in between leaves routes of which each is right by itself.
void enter(SiteState state, Site& site) {
  const auto [target, nativeEntry] = routesOf(site, state);
  site.state = state;
  site.target = target;
  profile::FunctionRecord& record = *site.record;
  if (hasPrologue(site)) record.nativeEntry = nativeEntry;
  if (!site.hooked) return;
  record.handlerAt(site.opline)
      .store(isBypassed(state) ? site.next.get() : siteHandler(&site - record.sites().data()),
             std::memory_order_release);
}

}  // namespace

// Another process may be interpreting the function meanwhile.
void beginLife(profile::FunctionRecord& record) {
  for (Site& site : record.sites()) {
    site.next = record.handlerAt(site.opline).load();
    site.code = nullptr;
    site.versions = 0;
    site.strikes = 0;
    site.waits = 0;
    site.hoistingFailed = false;
    site.isIdle = false;
    startCountdown(site);
    enter(record.isExcluded ? SiteState::Interpreted : SiteState::Cold, site);
  }
}

bool moveTo(SiteState state, Site& site, const Lease&) {
  if (!mayFollow(site.state, state)) return false;
  enter(state, site);
  return true;
}

void install(const void* code, SiteState state, Site& site, const Lease& lease) {
  site.code = code;
  site.isIdle = false;
  moveTo(state, site, lease);
}

bool keepHandlers(profile::FunctionRecord& record) {
  if (record.handlers != nullptr) return true;
  const uint32_t count = record.code->last;
  auto* kept = reinterpret_cast<const void**>(record.cache->records.take(count * sizeof(void*)));
  if (kept == nullptr) return false;
  for (uint32_t index = 0; index < count; ++index) kept[index] = record.originalHandler(index);
  record.handlers = kept;
  return true;
}

void setInterpreter(profile::FunctionRecord& record, uint32_t opline, const void* handler) {
  if (Site* site = record.hookedSiteAt(opline)) {
    const void* before = site->next;
    site->next = handler;
    // This fails, and rightly, if the stub is there.
    if (record.handlerAt(opline).load() == before)
      record.handlerAt(opline).compare_exchange_strong(before, handler);
  } else {
    record.handlerAt(opline).store(handler, std::memory_order_release);
  }
}

}  // namespace tusk::jit
