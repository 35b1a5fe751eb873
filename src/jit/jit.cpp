#include "jit/jit.h"

#include <chrono>

#include "insight/announce.h"
#include "insight/compilation.h"
#include "insight/database.h"
#include "insight/sampler.h"
#include "jit/crash_guard.h"
#include "jit/exits.h"
#include "jit/jump_start.h"
#include "jit/limits.h"
#include "jit/log.h"
#include "jit/pacing.h"
#include "jit/restart.h"
#include "jit/retranslate_all.h"
#include "jit/selection.h"
#include "jit/standing.h"
#include "jit/stubs.h"
#include "jit/trace.h"
#include "runtime/bindings.h"
#include "runtime/callables.h"
#include "runtime/native_stack.h"
#include "runtime/release.h"
#include "runtime/stress.h"
#include "zend/builtins.h"

namespace tusk::jit {
namespace {

using cache::Sharing;
using Shape = cache::CodeCache::Shape;
using Clock = std::chrono::steady_clock;

constexpr size_t kStubBytes = 4 * cache::kPageSize;
// A long request may go past its budget, and compile for one part in this many of its time.
constexpr int kLongRequestShare = 10;

struct RequestAccount {
  Clock::time_point start;
  uint64_t earlierEntries;
  uint64_t earlierExits;
  uint64_t earlierCompileNanoseconds;
};
std::optional<RequestAccount> request;

// The file whose functions opcache is storing.
struct {
  const zend_string* name = nullptr;
  zend::Origin origin = 0;
} storedFile;

// Records live as long as their scripts, so opcache's size bounds them: one takes less than a third
// of what opcache needs for any but an empty function.
Shape sharedShape(const Settings& settings) {
  constexpr size_t kLeast = size_t{1} << 20;
  constexpr size_t kMostRecordBytes = size_t{256} << 20;
  return {settings.opcacheSize != 0 ? settings.cacheSize : kLeast, Sharing::WithForks,
          std::clamp(settings.opcacheSize / 3, kLeast, kMostRecordBytes)};
}

Shape privateShape(const Settings& settings) { return {settings.cacheSize, Sharing::Private}; }

Store* makeStore(cache::AddressSpace& space, const Shape& shape) {
  cache::CodeCache& cache = cache::CodeCache::create(space, shape);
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

zend::Origin originFor(const zend_op_array& code, const Store& store) {
  if (!instance.settings.isServer || !store.cache->isShared()) return 0;
  if (storedFile.name != code.filename)
    storedFile = {code.filename, zend::originOf(zend::view(code.filename))};
  return storedFile.origin;
}

size_t addressesFor(const Settings& settings) {
  return cache::CodeCache::addressesFor(sharedShape(settings)) +
         cache::CodeCache::addressesFor(privateShape(settings)) + kStubBytes +
         runtime::kRequestTableBytes + runtime::kClassCacheBytes + runtime::kShadowBytes;
}

void start(const Settings& settings) {
  instance.settings = settings;
  cache::AddressSpace space{&executor_globals, addressesFor(settings)};
  instance.uncached = makeStore(space, privateShape(settings));
  runtime::mapRequestTables(space);
  runtime::mapShadowFlags(space);
  uint8_t* address = space.map(kStubBytes, Sharing::Private, cache::Access::Executable).data();
  instance.shared = makeStore(space, sharedShape(settings));
  instance.controls = cache::mapShared<Controls>();
  const backend::StubCode stubs = backend::generateStubs(address, syncHandlers());
  cache::writeCode(address, stubs.bytes);
  instance.stubs = stubs.stubs;
  instance.stubCode = {address, stubs.bytes.size()};
  insight::startAnnouncing(settings.symbols, instance.stubCode);
  if (settings.isServer) zend::noteServerBuiltins();
  startSelection();
  startTrace();
  prepareStubs();
  startPacing();
  prepareForRestarts();
  prepareRetranslation();
  runtime::hookCycleCollector();
  runtime::watchNativeStacks();
  runtime::seedStress(settings.exitStressSeed, settings.slowPathStressSeed);
  instance.enabled = true;
}

void stop() {
  disarmCrashGuard();
  stopWatchingForRestarts();
  unloadProfile();
  instance = {};
  runtime::requestTable = nullptr;
  std::ranges::fill(insight::databases, nullptr);
  cache::AddressSpace::releaseAll();
}

void beginRequest(const PoolVerdict& pool) {
  request = {Clock::now(), entryCount(), instance.counters.exits,
             instance.counters.compileNanoseconds};
  runtime::measureNativeStack();
  beginStanding(pool);
  logEarlierCrashes();
  if (!pool.reason.empty()) return;
  armCrashGuard();
  if (!instance.controls->isDisabled) countRequest();
  insight::startSampling();
}

bool mayCompile() {
  return standing.runsCompiledCode && !instance.shared->draining && runtime::hasNativeRoom() &&
         isWithinBudget();
}

void announceNewCode() {
  if (insight::isAnnouncing()) insight::announceNewCode(makeViewer(), hasJoined());
}

void finishRequestWork() {
  // After a fatal error there may be no memory left to ask opcache with.
  if (!request || CG(unclean_shutdown)) return;
  logReachedLimits();
  if (hasJoined() && standing.runsCompiledCode) {
    learnSavedNames();
    advanceRetranslation();
    announceNewCode();
  }
  advanceReclaiming();
}

void endRequest() {
  if (!request) return;
  insight::stopSampling();
  // A fatal error may have jumped out of a compilation.
  if (insight::Compilation::current != nullptr) {
    std::exchange(insight::Compilation::current, nullptr)->cache->lease.unlock();
  }
  Totals& totals = instance.shared->totals;
  totals.entries += entryCount() - request->earlierEntries;
  totals.exits += instance.counters.exits - request->earlierExits;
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
  storedFile = {};
  clearTrace();
  forgetPrivateMatches();
  endStanding();
}

}  // namespace tusk::jit
