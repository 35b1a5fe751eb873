#include "jit/tiers.h"

#include <mutex>

#include "insight/observer.h"
#include "jit/account.h"
#include "jit/backlog.h"
#include "jit/compile.h"
#include "jit/jump_start.h"
#include "jit/log.h"
#include "jit/pacing.h"
#include "jit/retire.h"
#include "jit/selection.h"
#include "jit/standing.h"
#include "jit/stubs.h"
#include "profile/recorder.h"
#include "zend/oplines.h"

namespace tusk::jit {
namespace {

using profile::FunctionProfile;
using profile::FunctionRecord;
using profile::Site;
using profile::SiteState;
using runtime::ExitReason;

// In place of the strikes of a site for which no more code can be had.
constexpr uint8_t kHopeless = UINT8_MAX;
// In place of the waits of a compiled site, once its next version is due.
constexpr uint8_t kBlamed = 2;
// Entering from the interpreter costs more than compiling this many oplines saves.
constexpr double kBriefOplines = 4;
// An opline that has been interpreted this often beyond the threshold has told all it will.
constexpr uint32_t kRecordingLimit = 600;
// That costs five times as much as compiling it. A large function reaches the limit while it waits
// for its turn, which a command cannot afford.
constexpr uint32_t kLargeFunction = 200;
constexpr uint32_t kThriftyRecordingLimit = 50;
// Executions before trying again, when another worker holds the lease or the budget is spent.
constexpr int32_t kPatience = 8;

Lease leaseFor(FunctionRecord& record) {
  return mayCompile() ? Lease{record.cache->lease, std::try_to_lock} : Lease{};
}

void recordAll(FunctionRecord& record) {
  record.profile->isRecording = true;
  for (uint32_t index = record.profile->bodyStart; index < record.code->last; ++index)
    setInterpreter(record, index, addressOf(tusk_record));
}

uint32_t recordingLimitOf(const FunctionRecord& record) {
  const bool isThrifty = !server.settings.isServer && record.code->last > kLargeFunction;
  return server.settings.optimizeThreshold + (isThrifty ? kThriftyRecordingLimit : kRecordingLimit);
}

// A site that has to wait must not pay for the recorder meanwhile, unless it has much to learn.
void pauseRecording(Site& site) {
  constexpr double kSparseShare = 0.25;
  FunctionRecord& record = *site.record;
  const Extent extent = extentOf(site);
  if (!record.profile->isRecording || extent.perRun < kSparseShare * extent.reached) return;
  site.waits = 1;
  record.profile->isRecording = false;
  for (uint32_t index = record.profile->bodyStart; index < record.code->last; ++index)
    setInterpreter(record, index, record.handlers[index]);
}

// A profile translation is the interpreter itself, with the recorder before each handler.
bool startProfiling(Site& hot, const Lease& lease) {
  FunctionRecord& record = *hot.record;
  FunctionProfile* made = makeProfile(record);
  if (made == nullptr) return false;
  record.profile = made;
  recordAll(record);
  for (Site& site : record.sites()) {
    site.countdown = runsToProfile(site) + (&site == &hot ? 0 : 1);
    moveTo(SiteState::Profiling, site, lease);
  }
  charge(record, depositFor(record));
  ++storeOf(record).totals.translations[static_cast<int>(TranslationKind::Profile)];
  if (server.settings.inspect) insight::noteProfiling(record);
  logTranslation(TranslationKind::Profile, *record.code, 0, 0);
  request().lastOpline = nullptr;
  return true;
}

void finishCompiling(Site& site, Compiled compiled, const Lease& lease) {
  if (compiled.entry != nullptr) {
    const bool isBrief = pacesOptimizing() && hasPrologue(site) && site.versions > 0 &&
                         compiled.oplinesPerRun < kBriefOplines;
    Store& store = storeOf(*site.record);
    if (site.code == nullptr) ++store.compiledSites;
    const cache::CodeCache& cache = *store.cache;
    if (cache.codeBytes() + cache.metadataBytes() < cache.room.size() / 4)
      store.recordsWhenWarming = store.recordCount;
    return install(compiled.entry, isBrief ? SiteState::Brief : SiteState::Compiled, site, lease);
  }
  site.strikes = kHopeless;
  site.countdown = INT32_MAX;
  const bool hasEarlierVersion = site.code != nullptr && site.state != SiteState::Withdrawn;
  moveTo(hasEarlierVersion ? SiteState::Compiled : SiteState::Interpreted, site, lease);
}

void compileFirstTracelet(Site& site, zend_execute_data& frame, const Lease& lease) {
  const profile::Link head{nullptr, hasPrologue(site) ? 0 : site.opline, 0};
  finishCompiling(site, {compileTracelet(head, frame, hasPrologue(site))}, lease);
}

bool isCountingDown(const Site& site) {
  return site.state == SiteState::Cold || site.state == SiteState::Profiling ||
         site.state == SiteState::Outdated || site.state == SiteState::Withdrawn;
}

// Only once, since a pool that is off may take the recorder away again and again.
bool needsRecorder(const Site& site) {
  return site.state == SiteState::Profiling && !site.record->profile->isRecording &&
         site.waits == 0;
}

// Makes sure that the profile learns from the way that the interpreter is about to go.
void resumeRecording(FunctionRecord& record, uint32_t opline) {
  if (!record.profile->isRecording) recordAll(record);
  const uint32_t first = std::max(opline, record.profile->bodyStart);
  for (uint32_t index = first; index < std::min(first + 3, record.code->last); ++index)
    setInterpreter(record, index, addressOf(tusk_record));
}

// Each opline may lead to one new version as a matter of course. Any further one waits twice as
// long.
void noteBlame(Site& site, profile::OplineProfile& culprit) {
  if ((culprit.saw(profile::Saw::Blame) || !pacesOptimizing()) && site.strikes < kHopeless - 1)
    ++site.strikes;
  culprit.note(profile::Saw::Blame);
}

// For a function that this request will not compile. The recorder costs time, so it goes, unless
// another pool is waiting for it. The next failed guard brings it back.
const void* passOver(FunctionRecord& record, const zend_op& op) {
  const void* handler = record.handlers[&op - record.oplines];
  if (record.profile == nullptr || (record.cache->isShared() && !hasJoined())) return handler;
  if (record.isExcluded || server.controls->isDisabled || record.hasCode()) {
    record.profile->isRecording = false;
    setInterpreter(record, &op - record.oplines, handler);
  }
  return handler;
}

// Under tusk.stress_profile, the recorder misses whole stretches of what runs.
bool isLookingAway() {
  bool& looksAway = thisThread->looksAway;
  if (thisThread->recorderDice() % (looksAway ? 16 : 128) == 0) looksAway = !looksAway;
  if (looksAway) request().lastOpline = nullptr;
  return looksAway;
}

}  // namespace

FunctionProfile* makeProfile(FunctionRecord& record) {
  const zend_op_array& code = *record.code;
  cache::CodeCache& cache = *record.cache;
  const std::vector<zend::LoopRange> ranges = zend::loopRangesOf(code);
  const size_t locals = std::min<size_t>(code.last_var, profile::LoopProfile::kLocalLimit);
  auto* made = cache.allocate<FunctionProfile>();
  auto* oplines = cache.allocate<profile::OplineProfile>(code.last);
  auto* loops = cache.allocate<profile::LoopProfile>(ranges.size());
  auto* seen = cache.allocate<profile::Seen>(2 * locals * ranges.size());
  if (cache.isFull() || !keepHandlers(record)) return nullptr;
  *made = {oplines, {loops, ranges.size()}, {}, 0, zend::bodyStartOf(code)};
  for (const zend::LoopRange& range : ranges) {
    *loops++ = {range.header, range.first, range.last, 0, seen, seen + locals};
    seen += 2 * locals;
  }
  for (uint32_t index = 0; index < made->bodyStart; ++index) {
    if (profile::hasTargets(code, code.opcodes[index])) {
      oplines[index].targets = cache.allocate<profile::Targets>();
    }
  }
  return made;
}

void beginProfiling(Site& site, const Lease& lease) {
  if (!excludeIfMatched(*site.record, lease) && !startProfiling(site, lease))
    finishCompiling(site, {}, lease);
}

void siteBecameHot(Site& site, zend_execute_data& frame) {
  FunctionRecord& record = *site.record;
  if (site.state == SiteState::Cold && record.profile == nullptr && !isWorthProfiling(site)) return;
  const bool isReady = site.state == SiteState::Cold
                           ? record.savedNumber != 0
                           : site.state != SiteState::Outdated && !needsRecorder(site);
  if (isReady && isCountingDown(site) && postpone(site)) return;
  const Lease lease = leaseFor(record);
  const bool isLive = server.settings.mode == Settings::Mode::Live;
  if (!lease) {
    site.countdown = kPatience;
  } else if (!isCountingDown(site)) {
    // Another worker has been quicker, or was killed before it had told the stub.
    moveTo(site.state, site, lease);
  } else if (site.state == SiteState::Cold && excludeIfMatched(record, lease)) {
    // Its sites are interpreted now.
  } else if (needsRecorder(site)) {
    ++site.waits;
    recordAll(record);
    site.countdown = runsToProfile(site);
  } else if (waitsForSavedProfile(site)) {
    // The countdown has begun again.
  } else if (record.profile == nullptr && (!isLive || server.settings.stats)) {
    if (!startProfiling(site, lease)) finishCompiling(site, {}, lease);
  } else if (isLive) {
    compileFirstTracelet(site, frame, lease);
  } else if (site.state == SiteState::Profiling && !isWorthOptimizing(site)) {
    pauseRecording(site);
  } else {
    optimize(prepareRegion(site, Purpose::WarmingUp), Purpose::WarmingUp, lease);
  }
}

bool mayRetranslate(const Site& site) {
  return site.versions != 0 && site.strikes != kHopeless && site.state != SiteState::Interpreted &&
         site.state != SiteState::Withdrawn;
}

bool optimize(const PreparedRegion& region, Purpose purpose, const Lease& lease) {
  Site& site = region.site;
  const FunctionRecord& record = *site.record;
  const size_t before = record.cache->codeBytes();
  // Its guards have not failed, so this is the same version once more.
  if ((purpose == Purpose::Packing || site.state == SiteState::Withdrawn) && site.versions > 0)
    --site.versions;
  if (!record.hasCode()) charge(record, -depositFor(record));
  const Compiled compiled = compileRegion(region);
  site.countdown = failuresBeforeRetry(site, record.cache->codeBytes() - before);
  site.versions = nextVersionOf(site);
  site.waits = 0;
  finishCompiling(site, compiled, lease);
  return compiled.entry != nullptr;
}

void countUnhookedCall(zend_execute_data& frame) {
  Site& entry = profile::recordOf(frame.func->op_array)->sites().front();
  // A tracelet is made from a frame's values, which are not all there yet.
  if (entry.hooked || server.settings.mode == Settings::Mode::Live || !isCountingDown(entry))
    return;
  if (--entry.countdown <= 0) siteBecameHot(entry, frame);
}

const void* recordOpline(zend_execute_data& frame, const zend_op& op) {
  FunctionRecord& record = *profile::recordOf(frame.func->op_array);
  const auto index = static_cast<uint32_t>(&op - record.oplines);
  FunctionProfile* seen = record.profile;
  if (!standing().runsCompiledCode || record.isExcluded) [[unlikely]] {
    return passOver(record, op);
  }
  ++thisThread->counters.recordedOplines[record.cache->isShared() ? 1 : 0];
  if (server.settings.stats) {
    ++server.oplines.interpreter[op.opcode];
  } else if (seen->oplines[index].count > recordingLimitOf(record)) {
    setInterpreter(record, index, record.handlers[index]);
  }
  if (server.settings.inspect) insight::noteOpline(frame, op);
  const bool knewOwnLookup = seen->oplines[index].saw(profile::Saw::OwnMethodLookup);
  if (server.settings.profileStressSeed == 0 || !isLookingAway()) {
    profile::record(record, *seen, frame, op, request().lastOpline);
    request().lastOpline = &op;
  }
  // Compiled calls leave the engine's cache of the method alone, which such an object could tell.
  if (seen->oplines[index].saw(profile::Saw::OwnMethodLookup) != knewOwnLookup) [[unlikely]] {
    if (const Lease lease{record.cache->lease, std::try_to_lock}) withdraw(record, lease);
  }
  return record.handlers[index];
}

void countFailure(runtime::ExitToken token, zend_execute_data& frame) {
  insight::noteFailure(token, frame);
  auto* site = reinterpret_cast<Site*>(uintptr_t{token.subject});
  FunctionRecord& record = *profile::recordOf(frame.func->op_array);
  if (site == nullptr || token.version != site->versions || site->strikes == kHopeless ||
      record.profile == nullptr || record.isExcluded)
    return;
  const auto index = static_cast<uint32_t>(frame.opline - record.oplines);
  resumeRecording(record, index);
  // The profile learns of new types and ways by itself, but some guards still fail after that.
  const bool isLearned = token.reason == ExitReason::Unreached ||
                         token.reason == ExitReason::Outgrown ||
                         (token.reason == ExitReason::Type && site->versions < 4);
  auto& misses = record.profile->oplines[index].misses;
  if (token.reason == ExitReason::Hoisted) {
    site->hoistingFailed = true;
  } else if (!isLearned && misses < UINT8_MAX - 1) {
    ++misses;
  }
  // The next entry makes the next version. Compiled callers enter through the interpreter until
  // then.
  if (--site->countdown > 0 || site->state == SiteState::Outdated) return;
  if (!isWorthAnotherVersion(*site)) return;
  if (site->waits < kBlamed) {
    site->waits = kBlamed;
    noteBlame(*site, record.profile->oplines[index]);
  }
  if (postpone(*site)) return;
  const Lease lease{site->record->cache->lease, std::try_to_lock};
  if (lease && token.version == site->versions) moveTo(SiteState::Outdated, *site, lease);
}

const void* follow(profile::Link& link, zend_execute_data& frame) {
  FunctionRecord& record = *profile::recordOf(frame.func->op_array);
  const Lease lease = leaseFor(record);
  if (!lease || link.code != nullptr || link.failed || record.isExcluded) return link.code;
  link.code = compileTracelet(link, frame, false);
  link.failed = link.code == nullptr;
  return link.code;
}

}  // namespace tusk::jit
