#include "jit/retire.h"
#include "insight/thread.h"

namespace tusk::jit {
namespace {

using insight::Translation;
using profile::FunctionRecord;
using profile::Site;

void withdrawOne(const Translation& translation, const Lease& lease) {
  auto& record = const_cast<FunctionRecord&>(*translation.record);
  if (record.code == nullptr) return;
  // Tracelets jump to each other, so all of a function's go together.
  const bool isTracelet = translation.site == nullptr;
  if (isTracelet) record.links = nullptr;
  for (Site& site : record.sites()) {
    if (site.code == nullptr || !(isTracelet || translation.offsetOf(site.code))) continue;
    site.countdown = 1;
    moveTo(profile::SiteState::Withdrawn, site, lease);
  }
}

}  // namespace

void withdraw(const FunctionRecord& record, const Lease& lease) {
  // Only a function with a profile is inlined.
  if (record.profile == nullptr && !record.hasCode()) return;
  for (const Translation* translation : insight::databaseOf(*record.cache).translations()) {
    if (std::ranges::count(translation->contents(), &record) > 0) withdrawOne(*translation, lease);
  }
  // This request's own code may have inlined a shared function. No other worker can see that.
  if (!record.cache->isShared()) return;
  for (const Translation* own : insight::databaseOf(*thisThread->uncached->cache).translations()) {
    if (std::ranges::count(own->contents(), &record) > 0) withdrawOne(*own, lease);
  }
}

void withdrawAll(const Store& store, const Lease& lease) {
  for (const Translation* translation : insight::databaseOf(*store.cache).translations())
    withdrawOne(*translation, lease);
}

void exclude(FunctionRecord& record, const Lease& lease) {
  withdraw(record, lease);
  for (Site& site : record.sites()) moveTo(profile::SiteState::Interpreted, site, lease);
  // Last, so that the next worker does it all again if this one is killed.
  record.isExcluded = true;
}

}  // namespace tusk::jit
