#include "jit/jit.h"

#include <pthread.h>

#include "jit/exits.h"
#include "jit/log.h"
#include "jit/stubs.h"
#include "runtime/release.h"

namespace tusk::jit {
namespace {

using Sharing = cache::AddressSpace::Sharing;

constexpr size_t kStubBytes = 4 * cache::kPageSize;

uint32_t knownEpoch = 0;
uint64_t entriesBeforeRequest = 0;
bool inRequest = false;

Store* makeStore(cache::AddressSpace& space, size_t size, Sharing sharing) {
  cache::CodeCache& cache = cache::CodeCache::create(space, size, sharing);
  auto* store = cache.allocate<Store>();
  store->cache = &cache;
  cache.keepAllocations();
  return store;
}

// A child of pcntl_fork() goes on with its parent's request, and ends it too.
void countForkedRequest() {
  if (inRequest) ++instance.shared->activeRequests;
}

}  // namespace

void start(const Settings& settings) {
  instance.settings = settings;
  const size_t size =
      2 * settings.cacheSize + kStubBytes + runtime::kRequestTableBytes + runtime::kClassCacheBytes;
  cache::AddressSpace space{&executor_globals, size};
  instance.shared = makeStore(space, settings.cacheSize, Sharing::WithForks);
  instance.uncached = makeStore(space, settings.cacheSize, Sharing::Private);
  runtime::mapRequestTables(space);
  uint8_t* address = space.map(kStubBytes, Sharing::Private, true).data();
  const backend::StubCode stubs = backend::generateStubs(address, syncHandlers());
  cache::writeCode(address, stubs.bytes);
  instance.stubs = stubs.stubs;
  prepareStubs();
  runtime::hookCycleCollector();
  pthread_atfork(nullptr, nullptr, countForkedRequest);
  instance.enabled = true;
}

void catchUpWithRestart() {
  const uint32_t epoch = instance.shared->epoch;
  if (std::exchange(knownEpoch, epoch) != epoch) runtime::clearAllRequestTables();
}

void beginRequest() {
  inRequest = true;
  ++instance.shared->activeRequests;
  entriesBeforeRequest = instance.counters.entries;
  catchUpWithRestart();
}

void endRequest() {
  if (!std::exchange(inRequest, false)) return;
  logEntries(instance.counters.entries - entriesBeforeRequest);
  Store& uncached = *instance.uncached;
  runtime::clearRequestTables(instance.shared->keys.words.count(), uncached.keys.words.count());
  uncached.cache->clear();
  uncached.keys = {};
  uncached.newestRecord = nullptr;
  --instance.shared->activeRequests;
}

}  // namespace tusk::jit
