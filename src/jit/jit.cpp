#include "jit/jit.h"

#include <chrono>

#include "insight/announce.h"
#include "insight/database.h"
#include "insight/sampler.h"
#include "jit/exits.h"
#include "jit/jump_start.h"
#include "jit/log.h"
#include "jit/pacing.h"
#include "jit/restart.h"
#include "jit/retranslate_all.h"
#include "jit/stubs.h"
#include "runtime/bindings.h"
#include "runtime/callables.h"
#include "runtime/native_stack.h"
#include "runtime/release.h"
#include "runtime/stress.h"

namespace tusk::jit {
namespace {

using Sharing = cache::AddressSpace::Sharing;
using Clock = std::chrono::steady_clock;

constexpr size_t kStubBytes = 4 * cache::kPageSize;
// A long request may go past its budget, and compile for one part in this many of its time.
constexpr int kLongRequestShare = 10;

struct RequestAccount {
  Clock::time_point start;
  uint64_t earlierEntries;
  uint64_t earlierCompileNanoseconds;
};
std::optional<RequestAccount> request;

Store* makeStore(cache::AddressSpace& space, size_t size, Sharing sharing) {
  cache::CodeCache& cache = cache::CodeCache::create(space, size, sharing);
  auto* store = cache.allocate<Store>();
  store->cache = &cache;
  insight::createDatabase(cache, instance.settings.inspect);
  cache.metadata.keep();
  return store;
}

bool isWithinBudget() {
  const std::chrono::milliseconds budget{instance.settings.compileBudget};
  const std::chrono::nanoseconds spent{instance.counters.compileNanoseconds -
                                       request->earlierCompileNanoseconds};
  return budget.count() == 0 || spent < budget ||
         spent * kLongRequestShare < Clock::now() - request->start;
}

}  // namespace

void start(const Settings& settings) {
  instance.settings = settings;
  const size_t size = 2 * (settings.cacheSize + cache::kHugePageSize) + kStubBytes +
                      runtime::kRequestTableBytes + runtime::kClassCacheBytes +
                      runtime::kShadowBytes;
  cache::AddressSpace space{&executor_globals, size};
  instance.shared = makeStore(space, settings.cacheSize, Sharing::WithForks);
  instance.uncached = makeStore(space, settings.cacheSize, Sharing::Private);
  runtime::mapRequestTables(space);
  runtime::mapShadowFlags(space);
  uint8_t* address = space.map(kStubBytes, Sharing::Private, true).data();
  const backend::StubCode stubs = backend::generateStubs(address, syncHandlers());
  cache::writeCode(address, stubs.bytes);
  instance.stubs = stubs.stubs;
  insight::startAnnouncing(settings.symbols, {address, stubs.bytes.size()});
  prepareStubs();
  startPacing();
  prepareForRestarts();
  prepareRetranslation();
  runtime::hookCycleCollector();
  runtime::watchNativeStacks();
  runtime::seedStress(settings.exitStressSeed, settings.slowPathStressSeed);
  instance.enabled = true;
}

void beginRequest() {
  request = {Clock::now(), entryCount(), instance.counters.compileNanoseconds};
  runtime::measureNativeStack();
  countRequest();
  reclaimAfterRestart();
  insight::announceNewCode();
  insight::startSampling();
}

bool mayCompile() {
  return request && !instance.shared->draining && !isOutsider() && runtime::hasNativeRoom() &&
         isWithinBudget();
}

void finishRequestWork() {
  // After a fatal error there may be no memory left to ask opcache with.
  if (!request || CG(unclean_shutdown)) return;
  learnSavedNames();
  advanceRetranslation();
}

void endRequest() {
  if (!request) return;
  insight::stopSampling();
  insight::announceNewCode();
  logEntries(entryCount() - request->earlierEntries);
  request.reset();
  runtime::forgetCallables();
  Store& uncached = *instance.uncached;
  runtime::clearRequestTables(instance.shared->keys.words.count(), uncached.keys.words.count());
  insight::databaseOf(*uncached.cache).forget();
  uncached.cache->records.clear();
  uncached.cache->clearTranslations();
  forgetSavedNames(uncached);
  uncached.keys = {};
  uncached.newestRecord = nullptr;
  forgetRestartChecks();
}

}  // namespace tusk::jit
