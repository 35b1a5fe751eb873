#include "jit/census.h"

#include <algorithm>

#include "jit/jump_start.h"
#include "jit/stubs.h"

namespace tusk::jit {
namespace {

using profile::Site;

// A failed guard may be changing the same word, without the lease.
void replace(const void*& word, const void* expected, const void* desired) {
  std::atomic_ref{word}.compare_exchange_strong(expected, desired);
}

void stopDiverting(Site& site) {
  replace(site.target, addressOf(tusk_census_enter), addressOf(tusk_enter));
  if (site.kind == Site::Kind::Entry)
    replace(site.record->nativeEntry, addressOf(tusk_census_call), site.code);
}

}  // namespace

bool Census::begin(Store& store) {
  std::vector<Row> rows;
  for (profile::FunctionRecord* record = store.newestRecord; record; record = record->older) {
    for (Site& site : record->sites()) {
      if (site.code != nullptr) rows.push_back({site.code, &site, 0, 0, 0});
    }
  }
  std::ranges::sort(rows, {}, &Row::code);
  Row* room = store.cache->allocate<Row>(rows.size());
  if (room == nullptr) return false;
  std::ranges::copy(rows, room);
  rows_ = {room, rows.size()};
  for (const Row& row : rows_) {
    replace(row.site->target, addressOf(tusk_enter), addressOf(tusk_census_enter));
    replace(row.site->record->nativeEntry, row.code, addressOf(tusk_census_call));
  }
  return true;
}

Census::Row* Census::rowAt(const void* address) const {
  const auto after = std::ranges::upper_bound(rows_, address, {}, &Row::code);
  return after != rows_.begin() ? &after[-1] : nullptr;
}

void Census::count(const Site& site, const void* returnAddress) {
  Row* row = rowAt(site.code);
  if (row == nullptr || row->site != &site) return;
  ++row->entries;
  // This code stays where it is, so it is enough to know that it is not idle.
  if (isFromSavedProfile(site)) return stopDiverting(*row->site);
  const Row* caller =
      site.record->cache->hot.contains(returnAddress) ? rowAt(returnAddress) : nullptr;
  if (caller == nullptr || caller == row) return;
  const auto number = static_cast<uint32_t>(caller - rows_.data());
  if (row->lead <= 0) row->caller = number;
  row->lead += row->caller == number ? 1 : -1;
}

void Census::end() {
  for (const Row& row : rows_) {
    Site& site = *row.site;
    site.isIdle = row.entries == 0 && site.target == addressOf(tusk_census_enter);
    stopDiverting(site);
  }
}

std::vector<cache::CallNode> Census::callGraph() const {
  std::vector<cache::CallNode> nodes;
  nodes.reserve(rows_.size());
  for (const Row& row : rows_)
    nodes.push_back({row.entries, row.lead > 0 ? std::optional{row.caller} : std::nullopt});
  return nodes;
}

Site* Census::unchangedSite(uint32_t node) const {
  return rows_[node].site->code == rows_[node].code ? rows_[node].site : nullptr;
}

}  // namespace tusk::jit
