#include "jit/census.h"

#include <algorithm>

#include "jit/jump_start.h"

namespace tusk::jit {
namespace {

using profile::Site;

using profile::SiteState;

void stopCounting(Site& site, const Lease& lease) {
  if (lease && site.state == SiteState::Counted) moveTo(SiteState::Compiled, site, lease);
}

}  // namespace

bool Census::begin(Store& store, const Lease& lease) {
  std::vector<Row> rows;
  for (profile::FunctionRecord* record = store.newestRecord; record; record = record->older) {
    for (Site& site : record->sites()) {
      if (site.code != nullptr) rows.push_back({site.code, &site, 0, 0, 0});
    }
  }
  std::ranges::sort(rows, {}, &Row::code);
  Row* room = store.cache->allocate<Row>(rows.size());
  auto* made = store.cache->allocate<std::span<Row>>();
  if (room == nullptr || made == nullptr) return false;
  std::ranges::copy(rows, room);
  *made = {room, rows.size()};
  rows_ = made;
  for (Row& row : *made) {
    if (row.site->state == SiteState::Brief) row.entries = 1;
    moveTo(SiteState::Counted, *row.site, lease);
  }
  return true;
}

void Census::count(const Site& site, const void* returnAddress) {
  const std::span<Row> all = rows();
  // The last row whose code starts no later than the address.
  const auto rowAt = [&](const void* address) {
    const auto after = std::ranges::upper_bound(all, address, {}, &Row::code);
    return after != all.begin() ? &after[-1] : nullptr;
  };
  Row* row = rowAt(site.code);
  if (row == nullptr || row->site != &site) return;
  ++row->entries;
  // This code stays where it is, so it is enough to know that it is not idle.
  if (isFromSavedProfile(site))
    return stopCounting(*row->site, Lease{site.record->cache->lease, std::try_to_lock});
  const Row* caller =
      site.record->cache->hot.contains(returnAddress) ? rowAt(returnAddress) : nullptr;
  if (caller == nullptr || caller == row) return;
  const auto number = static_cast<uint32_t>(caller - all.data());
  if (row->lead <= 0) row->caller = number;
  row->lead += row->caller == number ? 1 : -1;
}

void Census::end(const Lease& lease) {
  for (const Row& row : rows()) {
    Site& site = *row.site;
    site.isIdle = row.entries == 0 && site.state == SiteState::Counted;
    stopCounting(site, lease);
  }
}

std::vector<cache::CallNode> Census::callGraph() const {
  std::vector<cache::CallNode> nodes;
  nodes.reserve(rows().size());
  for (const Row& row : rows())
    nodes.push_back({row.entries, row.lead > 0 ? std::optional{row.caller.get()} : std::nullopt});
  return nodes;
}

Site* Census::unchangedSite(uint32_t node) const {
  const Row& row = rows()[node];
  return row.site->code == row.code ? row.site : nullptr;
}

}  // namespace tusk::jit
