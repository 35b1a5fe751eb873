#include "insight/obstacle.h"

#include "insight/thread.h"

namespace tusk::insight {

dump::Obstacle obstacleOf(const zend_op_array& code, const FunctionRecord* record) {
  using dump::Obstacle;
  if (code.last > server.maxFunctionSize) return Obstacle::Size;
  if (record == nullptr) {
    const auto lacksRecords = [](const Database* each) {
      return each != nullptr && each->cache.records.isExhausted();
    };
    if (std::ranges::any_of(databases(), lacksRecords)) return Obstacle::FullCache;
    return code.function_name == nullptr ? Obstacle::TopLevel : Obstacle::Excluded;
  }
  if (record->isExcluded) return Obstacle::Excluded;
  const bool hasInterpretedSite = std::ranges::any_of(record->sites(), [](const auto& site) {
    return site.state == profile::SiteState::Interpreted;
  });
  if (record->cache->isFull() && (hasInterpretedSite || !record->hasCode()))
    return Obstacle::FullCache;
  if (hasInterpretedSite) return Obstacle::GivenUp;
  return server.servesRequests && !record->cache->isShared() ? Obstacle::Uncached : Obstacle::None;
}

}  // namespace tusk::insight
