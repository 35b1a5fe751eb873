#include "jit/retranslate_all.h"

#include <algorithm>
#include <mutex>

#include "jit/census.h"
#include "jit/jump_start.h"
#include "jit/tiers.h"

namespace tusk::jit {
namespace {

using profile::Site;

// The census takes one request for this many of the warm-up.
constexpr uint64_t kCensusShare = 5;
// Less code than this does not strain the processor's table of pages.
constexpr size_t kLeastForHugePages = cache::kHugePageSize / 8;

enum class Phase : uint8_t { Waiting, Counting, Compiling, Done };

// In the shared cache. A worker may be killed in any step, and the next one then repeats it.
struct Progress {
  std::atomic<Phase> phase;
  std::atomic<uint64_t> requests;
  std::atomic<uint64_t> censusEnd;
  Census census;
  std::span<uint32_t> plan;  // Nodes of the census's graph.
  size_t next;
  size_t translations;
  std::span<uint8_t> settledCode;
  // The store's figures when it was done.
  uint32_t recordCount;
  uint32_t compiledSites;
};

Progress* progress = nullptr;

struct {
  std::optional<uint32_t> epoch;
  size_t settledBytes = 0;
  size_t bytes = 0;
} hugePages;

bool isDue() {
  if (progress->phase == Phase::Compiling) return true;
  const uint64_t requests = ++progress->requests;
  return requests >= (progress->phase == Phase::Waiting ? instance.settings.retranslateAfter
                                                        : progress->censusEnd.load());
}

void finish(const Store& store) {
  progress->recordCount = store.recordCount;
  progress->compiledSites = store.compiledSites;
  progress->phase = Phase::Done;
}

// New functions have come, and as many are hot as half of those that were packed.
bool isOutOfDate(const Store& store) {
  const size_t many = progress->plan.size() / 2 + 1;
  return store.recordCount - progress->recordCount >= many &&
         store.compiledSites - progress->compiledSites >= many;
}

void beginCensus(Store& store, const Lease& lease) {
  progress->censusEnd = progress->requests + instance.settings.retranslateAfter / kCensusShare + 1;
  // The phase comes first, so that end() undoes whatever a killed worker has diverted.
  progress->phase = Phase::Counting;
  if (!progress->census.begin(store, lease)) finish(store);
}

void makePlan(cache::CodeCache& cache, const Lease& lease) {
  progress->census.end(lease);
  const std::vector<uint32_t> order = cache::orderByCalls(progress->census.callGraph());
  progress->plan = {};
  if (auto* room = cache.allocate<uint32_t>(order.size())) {
    std::ranges::copy(order, room);
    progress->plan = {room, order.size()};
  }
  progress->next = 0;
  progress->phase = Phase::Compiling;
}

// New code has a better claim to the rest of the cache than a second copy has.
bool hasRoomToSpare(const cache::CodeCache& cache) {
  return cache.room.freeBytes() > cache.room.size() / 4;
}

// Fills up the last page, since writing code there would split it again.
void settleHotCode(cache::Area& hot) {
  const size_t size = cache::roundUp(hot.used(), cache::kHugePageSize);
  const size_t padding = size - hot.used();
  if (hot.used() < kLeastForHugePages || padding > (hot.capacity() - hot.used()) / 4) return;
  uint8_t* start = hot.room().data() - hot.used();
  if (hot.take(padding) != nullptr) progress->settledCode = {start, size};
}

void compileSome(Store& store, const Lease& lease) {
  cache::CodeCache& cache = *store.cache;
  while (progress->next < progress->plan.size() && hasRoomToSpare(cache)) {
    if (!mayCompile()) return;
    Site* site = progress->census.unchangedSite(progress->plan[progress->next++]);
    if (site != nullptr && !isFromSavedProfile(*site) && retranslate(*site, lease))
      ++progress->translations;
  }
  settleHotCode(cache.hot);
  finish(store);
}

void takeStep(Store& store) {
  const Lease lease{store.cache->lease, std::try_to_lock};
  if (!lease || !mayCompile()) return;
  // Another worker, or a restart, may have come in between.
  if (progress->phase == Phase::Compiling) {
    compileSome(store, lease);
  } else if (progress->phase == Phase::Done && isOutOfDate(store)) {
    progress->requests = 0;
    progress->phase = Phase::Waiting;
  } else if (progress->phase == Phase::Counting && progress->requests >= progress->censusEnd) {
    makePlan(*store.cache, lease);
  } else if (progress->phase == Phase::Waiting &&
             progress->requests >= instance.settings.retranslateAfter) {
    beginCensus(store, lease);
  }
}

}  // namespace

void prepareRetranslation() {
  const Settings& settings = instance.settings;
  progress = nullptr;
  if (settings.retranslateAfter == 0 || settings.mode != Settings::Mode::Pgo) return;
  progress = new (instance.shared->cache->allocate<Progress>()) Progress{};
  instance.shared->cache->metadata.keep();
}

void advanceRetranslation() {
  if (progress == nullptr) return;
  Store& store = *instance.shared;
  if (progress->phase != Phase::Done) {
    if (isDue() && mayCompile()) takeStep(store);
  } else if (isOutOfDate(store)) {
    takeStep(store);
  } else if (const std::span<uint8_t> code = progress->settledCode;
             hugePages.epoch != store.epoch || hugePages.settledBytes != code.size()) {
    hugePages = {store.epoch, code.size(), cache::moveToHugePages(code) ? code.size() : 0};
  }
}

void forgetRetranslation() {
  if (progress != nullptr) new (progress) Progress{};
}

void countForCensus(const Site& site, const void* returnAddress) {
  progress->census.count(site, returnAddress);
}

RetranslationStatus retranslationStatus() {
  constexpr const char* kPhases[] = {"waiting", "counting", "compiling", "done"};
  if (progress == nullptr) return {"off", 0, 0};
  return {kPhases[static_cast<int>(progress->phase.load())], progress->translations,
          hugePages.epoch == instance.shared->epoch ? hugePages.bytes : 0};
}

}  // namespace tusk::jit
