#include "jit/restart.h"

#include <pthread.h>

#include <chrono>

#include "insight/thread.h"
#include "jit/attach.h"
#include "jit/dormancy.h"
#include "jit/jump_start.h"
#include "jit/retranslate_all.h"
#include "jit/site_life.h"
#include "jit/standing.h"
#include "zend/opcache.h"

namespace tusk::jit {
namespace {

// One long request must not keep all others in the interpreter, so draining is given up for a
// while.
constexpr std::chrono::seconds kLongestDrain{3};
constexpr std::chrono::seconds kPauseAfterDrain{30};
// A deployment brings more new functions than are hot. Without one, the cache would only fill
// again.
constexpr uint32_t kHotSitesPerNewFunction = 4;

// The holder of the lease may be killed anywhere in here, and the next one does it all again.
void startAfresh(Store& store, profile::FunctionRecord* newestKept) {
  insight::databaseOf(*store.cache).forget();
  resetRecords(newestKept);
  ++store.epoch;
  store.keys = {};
  forgetRetranslation();
  resetDormancy(store);
  store.cache->clearTranslations();
  store.compiledSites = 0;
  store.recordsWhenWarming = store.recordCount;
  store.draining = false;
}

void forgetOpcachesContents(Store& store) {
  forgetSavedNames(store);
  store.newestRecord = store.newestPreloaded;
  store.newestMatch = store.newestPreloadedMatch;
  store.recordCount = 0;
  startAfresh(store, store.newestPreloaded);
  store.cache->records.clear();
  ++store.totals.restarts;
}

bool isWorthReclaiming(const Store& store) {
  const uint32_t newFunctions = store.recordCount - store.recordsWhenWarming;
  return (store.cache->isFull() || store.keys.haveRunOut()) && newFunctions > 0 &&
         newFunctions >= store.compiledSites / kHotSitesPerNewFunction;
}

void takeStep(Store& store, Clock::time_point now) {
  if (!store.draining) {
    if (!isWorthReclaiming(store) || now < store.drainDeadline.load()) return;
    store.drainDeadline = now + kLongestDrain;
    store.draining = true;
  } else if (!server.joined.hasAnyone()) {
    startAfresh(store, store.newestRecord);
    store.drainDeadline = now;
    ++store.totals.reclaims;
  } else if (now > store.drainDeadline.load()) {
    store.drainDeadline = now + kPauseAfterDrain;
    store.draining = false;
  }
}

void enterAgainInChild() {
  server.joined.forgetThreads();
  server.fileCacheWriters.forgetThreads();
  if (thisThread.exists() && request().isPresent) request().isPresent = server.joined.enter();
}

}  // namespace

void prepareForRestarts() {
  // A command is one request, so it never reclaims.
  if (!server.settings.isServer) return;
  server.joined.open();
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, enterAgainInChild);
}

bool noticeRestart() {
  std::optional<bool>& isServed = request().isServed;
  if (isServed) return *isServed;
  const zend::OpcacheState opcache = zend::askOpcache();
  isServed = opcache.servesRequest;
  Store& store = *server.shared;
  if (opcache.servesRequest && opcache.restarts != store.opcacheRestarts) {
    // Nobody compiles at this point, so the wait is short.
    const Lease lease{store.cache->lease};
    if (opcache.restarts != store.opcacheRestarts) {
      forgetOpcachesContents(store);
      store.opcacheRestarts = opcache.restarts;
    }
  }
  return opcache.servesRequest;
}

void catchUpWithRestarts() {
  const uint32_t epoch = server.shared->epoch;
  if (std::exchange(thisThread->knownEpoch, epoch) != epoch) runtime::clearAllRequestTables();
}

bool enterSharedCache() {
  request().isPresent = server.joined.enter();
  // In this order, whoever begins to drain either is seen or sees this request.
  if (server.shared->draining) leaveSharedCache();
  return request().isPresent;
}

void leaveSharedCache() {
  if (std::exchange(request().isPresent, false)) server.joined.leave();
}

void advanceReclaiming() {
  Store& store = *server.shared;
  if (!server.settings.isServer || !(store.draining || isWorthReclaiming(store))) return;
  if (!standing().hasScript || !standing().pool->mayJoin || !(hasJoined() || noticeRestart()))
    return;
  if (const Lease lease{store.cache->lease, std::try_to_lock}) takeStep(store, Clock::now());
}

}  // namespace tusk::jit
