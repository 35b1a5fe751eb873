#include "jit/retranslate_all.h"

#include <algorithm>
#include <mutex>

#include "jit/backlog.h"
#include "jit/census.h"
#include "jit/jump_start.h"
#include "jit/tiers.h"

namespace tusk::jit {

enum class Phase : uint8_t { Waiting, Counting, Compiling, Done };

// In the shared cache. A worker may be killed in any step, and the next one then repeats it.
struct Retranslation {
  cache::Published<Phase> phase;
  cache::Racy<uint64_t> requests;
  cache::Racy<uint64_t> censusEnd;
  Census census;
  // Nodes of the census's graph. These two need the lease.
  std::span<uint32_t> plan;
  size_t next = 0;
  cache::Racy<size_t> translations;
  cache::Published<uint8_t*> hotStart;
  cache::Published<size_t> settledBytes;
  // The store's figures at which it is out of date.
  cache::Racy<uint32_t> recordLimit;
  cache::Racy<uint32_t> compiledLimit;
};

namespace {

using profile::Site;

// The census takes one request for this many of the warm-up.
constexpr uint64_t kCensusShare = 5;
// Less code than this does not strain the processor's table of pages.
constexpr size_t kLeastForHugePages = cache::kHugePageSize / 8;

bool isDue() {
  if (server.retranslation->phase == Phase::Compiling) return true;
  const uint64_t requests = ++server.retranslation->requests;
  return requests >= (server.retranslation->phase == Phase::Waiting
                          ? server.settings.retranslateAfter
                          : server.retranslation->censusEnd.get());
}

// It is out of date when new functions have come, and as many are hot as half of those that were
// packed.
void finish(const Store& store) {
  const size_t many = server.retranslation->plan.size() / 2 + 1;
  server.retranslation->recordLimit = store.recordCount + many;
  server.retranslation->compiledLimit = store.compiledSites + many;
  server.retranslation->phase = Phase::Done;
}

bool isOutOfDate(const Store& store) {
  return store.recordCount >= server.retranslation->recordLimit &&
         store.compiledSites >= server.retranslation->compiledLimit;
}

void beginCensus(Store& store, const Lease& lease) {
  server.retranslation->censusEnd =
      server.retranslation->requests + server.settings.retranslateAfter / kCensusShare + 1;
  // The phase comes first, so that end() undoes whatever a killed worker has diverted.
  server.retranslation->phase = Phase::Counting;
  if (!server.retranslation->census.begin(store, lease)) finish(store);
}

void makePlan(cache::CodeCache& cache, const Lease& lease) {
  server.retranslation->census.end(lease);
  const std::vector<uint32_t> order = cache::orderByCalls(server.retranslation->census.callGraph());
  server.retranslation->plan = {};
  if (auto* room = cache.allocate<uint32_t>(order.size())) {
    std::ranges::copy(order, room);
    server.retranslation->plan = {room, order.size()};
  }
  server.retranslation->next = 0;
  server.retranslation->phase = Phase::Compiling;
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
  server.retranslation->hotStart = hot.room().data() - hot.used();
  if (hot.take(padding) != nullptr) server.retranslation->settledBytes = size;
}

// False if this request has no more time.
bool pack(Site* site, Lease& lease) {
  if (!mayCompile()) return false;
  if (site == nullptr || isFromSavedProfile(*site) || !mayRetranslate(*site)) return true;
  if (compilesAfterResponse()) return addToBacklog(*site, lease);
  if (optimize(prepareRegion(*site, Purpose::Packing), Purpose::Packing, lease))
    countRetranslation();
  return true;
}

void compileSome(Store& store, Lease& lease) {
  cache::CodeCache& cache = *store.cache;
  Retranslation& all = *server.retranslation;
  while (all.next < all.plan.size() && hasRoomToSpare(cache)) {
    // The step comes first, so that a site whose compilation kills the worker is passed over.
    if (pack(all.census.unchangedSite(all.plan[all.next++]), lease)) continue;
    --all.next;
    return;
  }
  if (hasBacklog()) return;
  settleHotCode(cache.hot);
  finish(store);
}

void takeStep(Store& store) {
  Lease lease{store.cache->lease, std::try_to_lock};
  if (!lease || !mayCompile()) return;
  // Another worker, or a restart, may have come in between.
  if (server.retranslation->phase == Phase::Compiling) {
    compileSome(store, lease);
  } else if (server.retranslation->phase == Phase::Done && isOutOfDate(store)) {
    server.retranslation->requests = 0;
    server.retranslation->phase = Phase::Waiting;
  } else if (server.retranslation->phase == Phase::Counting &&
             server.retranslation->requests >= server.retranslation->censusEnd) {
    makePlan(*store.cache, lease);
  } else if (server.retranslation->phase == Phase::Waiting &&
             server.retranslation->requests >= server.settings.retranslateAfter) {
    beginCensus(store, lease);
  }
}

}  // namespace

void prepareRetranslation() {
  const Settings& settings = server.settings;
  if (settings.retranslateAfter == 0 || settings.mode != Settings::Mode::Pgo) return;
  server.retranslation = new (server.shared->cache->allocate<Retranslation>()) Retranslation{};
  server.shared->cache->metadata.keep();
}

void advanceRetranslation() {
  if (server.retranslation == nullptr) return;
  Store& store = *server.shared;
  if (server.retranslation->phase != Phase::Done) {
    if (isDue() && mayCompile()) takeStep(store);
  } else if (isOutOfDate(store)) {
    takeStep(store);
  } else if (const size_t bytes = server.retranslation->settledBytes;
             thisThread->hugePages.epoch != store.epoch ||
             thisThread->hugePages.settledBytes != bytes) {
    thisThread->hugePages = {
        store.epoch, bytes,
        cache::moveToHugePages({server.retranslation->hotStart.get(), bytes}) ? bytes : 0};
  }
}

void forgetRetranslation() {
  if (server.retranslation != nullptr) *server.retranslation = {};
}

void countRetranslation() { ++server.retranslation->translations; }

void countForCensus(const Site& site, const void* returnAddress) {
  server.retranslation->census.count(site, returnAddress);
}

RetranslationStatus retranslationStatus() {
  constexpr const char* kPhases[] = {"waiting", "counting", "compiling", "done"};
  if (server.retranslation == nullptr) return {"off", 0, 0};
  return {kPhases[static_cast<int>(server.retranslation->phase.get())],
          server.retranslation->translations,
          thisThread->hugePages.epoch == server.shared->epoch ? thisThread->hugePages.bytes : 0};
}

}  // namespace tusk::jit
