#include "jit/jit.h"

#include "insight/announce.h"
#include "insight/compilation.h"
#include "insight/sampler.h"
#include "jit/account.h"
#include "jit/backlog.h"
#include "jit/crash_guard.h"
#include "jit/dormancy.h"
#include "jit/exits.h"
#include "jit/file_cache.h"
#include "jit/jump_start.h"
#include "jit/limits.h"
#include "jit/log.h"
#include "jit/opcache_hold.h"
#include "jit/pacing.h"
#include "jit/restart.h"
#include "jit/retranslate_all.h"
#include "jit/selection.h"
#include "jit/standing.h"
#include "jit/stubs.h"
#include "jit/trace.h"
#include "runtime/bindings.h"
#include "runtime/native_stack.h"
#include "runtime/release.h"
#include "runtime/stress.h"
#include "zend/builtins.h"
#include "zend/collector.h"
#include "zend/heap.h"
#include "zend/observers.h"

namespace tusk::jit {
namespace {

using cache::Sharing;
using Shape = cache::CodeCache::Shape;

constexpr size_t kStubBytes = 4 * cache::kSmallestPageSize;
// A long request may go past its budget, and compile for one part in this many of its time.
constexpr int kLongRequestShare = 10;

// Records live as long as their scripts, so opcache's size bounds them: one takes less than a third
// of what opcache needs for any but an empty function, even with a copy of its handlers.
Shape sharedShape(const Settings& settings) {
  constexpr size_t kLeast = size_t{1} << 20;
  constexpr size_t kMostRecordBytes = size_t{256} << 20;
  return {settings.opcacheSize != 0 ? settings.cacheSize : kLeast, Sharing::WithForks,
          std::clamp(settings.opcacheSize / 3, kLeast, kMostRecordBytes)};
}

Shape privateShape(const Settings& settings) { return {settings.cacheSize, Sharing::Private}; }

// A store's cache and stubs, and one more part of these many bytes.
size_t addressesForStore(const Shape& shape, size_t otherBytes) {
  return cache::CodeCache::addressesFor(shape) + cache::roundUp(kStubBytes, cache::pageSize()) +
         cache::roundUp(otherBytes, cache::pageSize());
}

size_t addressesForThread(const Settings& settings) {
  return addressesForStore(privateShape(settings), runtime::kTableBytes);
}

size_t addressesForServer(const Settings& settings) {
  return addressesForStore(sharedShape(settings), runtime::kShadowBytes);
}

// In the last of the spaces. Each store has its own stubs, since a thread's may lie far away.
Store* makeStore(std::vector<cache::AddressSpace>& spaces, Shape shape,
                 cache::CodeWriting writing) {
  cache::AddressSpace& space = spaces.back();
  shape.writing = writing;
  uint8_t* address = space.map(kStubBytes, sharingFor(writing), cache::Access::Executable).data();
  const backend::StubCode stubs =
      backend::generateStubs(address, syncHandlers(), rootBufferPlace());
  cache::writeCode(address, stubs.bytes, writing);
  cache::CodeCache& cache = cache::CodeCache::create(space, shape);
  auto* store = cache.allocate<Store>();
  store->cache = &cache;
  store->stubs = stubs.stubs;
  store->stubCode = {address, stubs.bytes.size()};
  insight::viewOf(cache) = {insight::createDatabase(cache, server.settings.inspect, spaces),
                            store->stubCode};
  insight::announceStubs(cache);
  cache.metadata.keep();
  return store;
}

void startSharing() {
  server.spaces.emplace_back(thisThread->spaces.front().start(),
                             addressesForServer(server.settings));
  runtime::mapShadowFlags(server.spaces.back());
  // One thread may compile while others run in the same pages. And `perf inject` forgets the names
  // in shared pages whenever they become executable again.
  const bool staysExecutable = zend::kIsThreadSafe || server.settings.symbols.jitdump;
  server.shared =
      makeStore(server.spaces, sharedShape(server.settings),
                staysExecutable ? cache::CodeWriting::BySecondMapping : server.privateWriting);
  server.controls = reinterpret_cast<Controls*>(
      server.spaces.emplace_back(nullptr, sizeof(Controls))
          .map(sizeof(Controls), Sharing::WithForks, cache::Access::Writable)
          .data());
}

void forgetThread() {
  runtime::thisThread->tables = nullptr;
  insight::thisThread->uncached = {};
  thisThread->uncached = nullptr;
  thisThread->spaces.clear();
  pointStubsAtThread();
}

template <typename State>
void startOver(State& state) {
  std::destroy_at(&state);
  std::construct_at(&state);
}

bool isWithinBudget() {
  const std::chrono::milliseconds budget{server.settings.compileBudget};
  const std::chrono::nanoseconds spent{thisThread->counters.compileNanoseconds -
                                       request().earlierCompileNanoseconds};
  return budget.count() == 0 || spent < budget ||
         spent * kLongRequestShare < Clock::now() - request().start;
}

void addUpRequest() {
  const uint64_t entries = entryCount() - request().earlierEntries;
  server.shared->totals.entries += entries;
  server.shared->totals.exits += thisThread->counters.exits - request().earlierExits;
  server.shared->totals.failedGuards +=
      thisThread->counters.failedGuards - request().earlierFailedGuards;
  logEntries(entries);
}

void clearPrivateStore() {
  Store& uncached = *thisThread->uncached;
  runtime::clearRequestTables(server.shared->keys.words.count(), uncached.keys.words.count());
  insight::databaseOf(*uncached.cache).forget();
  uncached.cache->records.clear();
  uncached.cache->clearTranslations();
  forgetSavedNames(uncached);
  uncached.keys = {};
  uncached.newestRecord = nullptr;
  thisThread->spareRecords.clear();
  forgetPrivateMatches();
}

}  // namespace

zend::Origin originFor(const zend_op_array& code, const Store& store) {
  if (!server.settings.isServer || !store.cache->isShared()) return 0;
  if (std::exchange(request().storedFile, code.filename) != code.filename)
    request().storedOrigin = zend::originOf(zend::view(code.filename));
  return request().storedOrigin;
}

size_t addressesFor(const Settings& settings) {
  return addressesForThread(settings) + addressesForServer(settings) + sizeof(Controls);
}

void start(const Settings& settings) {
  server.settings = settings;
  server.privateWriting = cache::codeWritingForOneThread();
  insight::server.tools = settings.symbols;
  zend::findObserverSlots();
  if (settings.ownsRoots) zend::examineCollector();
  insight::server.servesRequests = settings.isServer;
  insight::server.maxFunctionSize = settings.maxFunctionSize;
  startThread();
  try {
    startSharing();
    if (settings.isServer) zend::noteServerBuiltins();
    prepareForRestarts();
    prepareForFileCache();
  } catch (const std::system_error&) {
    forgetThread();
    throw;
  }
  prepareStubs();
  prepareRetranslation();
  openAccounts();
  resetDormancy(*server.shared);
  startHoldingOpcache();
  hookEndOfResponse();
  if (settings.ownsAllocation) zend::examineHeap();
  runtime::hookCycleCollector();
  runtime::watchNativeStacks();
  server.enabled = true;
}

void stop() {
  disarmCrashGuard();
  unloadProfile();
  zend::forgetServerBuiltins();
  startOver(insight::server);
  startOver(server);
}

void startThread() {
  const Settings& settings = server.settings;
  try {
    runtime::mapTables(
        thisThread->spaces.emplace_back(zend::engineAddress(), addressesForThread(settings)));
    thisThread->uncached =
        makeStore(thisThread->spaces, privateShape(settings), server.privateWriting);
  } catch (const std::system_error&) {
    forgetThread();
    throw;
  }
  runtime::findNativeStack();
  runtime::seedStress(settings.exitStressSeed, settings.slowPathStressSeed);
  thisThread->recorderDice.seed(settings.profileStressSeed);
  thisThread->trace.assign(settings.traceLength, {});
  startSelection();
  pointStubsAtThread();
}

void beginRequest(const PoolVerdict& pool) {
  request().start = Clock::now();
  request().earlierEntries = entryCount();
  request().earlierExits = thisThread->counters.exits;
  request().earlierFailedGuards = thisThread->counters.failedGuards;
  request().earlierCompileNanoseconds = thisThread->counters.compileNanoseconds;
  standing() = {&pool};
  if (pool.usesFileCache) server.shared->hasFileCache = true;
  zend::findThreadsHeap();
  zend::findThreadsRoots();
  logEarlierCrashes();
  if (!pool.reason.empty()) return;
  armCrashGuard();
  if (!server.controls->isDisabled) paceNewRequest();
  insight::startSampling();
}

bool mayCompile() {
  return standing().runsCompiledCode && !server.shared->draining && runtime::hasNativeRoom() &&
         isWithinBudget();
}

void announceNewCode() {
  if (insight::isAnnouncing() && isReady()) insight::announceNewCode(makeViewer(), hasJoined());
}

void finishRequestWork() {
  // After a fatal error there may be no memory left to ask opcache with.
  if (standing().pool == nullptr || CG(unclean_shutdown)) return;
  logReachedLimits();
  if (hasJoined() && standing().runsCompiledCode) {
    learnSavedNames();
    if (server.settings.isServer && pacesProfiling()) wakeDormantSites();
    advanceRetranslation();
    prepareBacklog();
    announceNewCode();
  }
  advanceReclaiming();
}

void endRequest() {
  if (standing().pool != nullptr) {
    insight::stopSampling();
    // A fatal error may have jumped out of a compilation.
    const auto* compiling = std::exchange(insight::thisThread->compiling, nullptr);
    if (compiling != nullptr && !hasBacklog()) compiling->cache->lease.unlock();
    forgetBacklog();
    if (standing().runsCompiledCode) paceEndOfRequest();
    addUpRequest();
    clearPrivateStore();
    runtime::allowCompiledCode(false);
    leaveSharedCache();
  }
  finishWriting();
  letGoOfOpcache();
  request() = {};
}

}  // namespace tusk::jit
