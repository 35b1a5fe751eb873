#include "jit/tiers.h"

#include <mutex>

#include "insight/observer.h"
#include "jit/compile.h"
#include "jit/jump_start.h"
#include "jit/log.h"
#include "jit/pacing.h"
#include "jit/restart.h"
#include "jit/stubs.h"
#include "profile/recorder.h"
#include "zend/oplines.h"

namespace tusk::jit {
namespace {

using profile::FunctionProfile;
using profile::FunctionRecord;
using profile::Site;
using runtime::ExitReason;
using Lease = std::unique_lock<cache::WriteLease>;

constexpr uint8_t kVersionLimit = 10;
// An opline that has been interpreted this often beyond the threshold has told all it will.
constexpr uint32_t kRecordingLimit = 600;
// Executions before trying again, when another worker holds the lease or the budget is spent.
constexpr int32_t kPatience = 8;

Lease leaseFor(FunctionRecord& record) {
  return mayCompile() ? Lease{record.cache->lease, std::try_to_lock} : Lease{};
}

Site* hookedSiteAt(FunctionRecord& record, uint32_t opline) {
  for (Site& site : record.sites()) {
    if (site.hooked && site.opline == opline) return &site;
  }
  return nullptr;
}

void setInterpreter(FunctionRecord& record, uint32_t opline, const void* handler) {
  const void*& own = record.oplines[opline].handler;
  const bool isSite = isTuskHandler(own) && own != addressOf(tusk_record);
  (isSite ? hookedSiteAt(record, opline)->next : own) = handler;
}

void recordAll(FunctionRecord& record, const zend_op_array& code) {
  record.profile->isRecording = true;
  for (uint32_t index = record.profile->bodyStart; index < code.last; ++index)
    setInterpreter(record, index, addressOf(tusk_record));
}

// A profile translation is the interpreter itself, with the recorder before each handler.
bool startProfiling(Site& hot, const zend_op_array& code) {
  FunctionRecord& record = *hot.record;
  FunctionProfile* made = makeProfile(record, code);
  if (made == nullptr) return false;
  record.profile = made;
  recordAll(record, code);
  for (Site& site : record.sites()) {
    const int32_t runs = site.kind == Site::Kind::Loop ? runsToProfileLoop() : runsToProfile(site);
    site.countdown = runs + (&site == &hot ? 0 : 1);
  }
  ++storeOf(record).totals.translations[static_cast<int>(TranslationKind::Profile)];
  if (instance.settings.inspect) insight::noteProfiling(record);
  logTranslation(TranslationKind::Profile, code, 0, 0);
  profile::forgetLastOpline();
  return true;
}

translate::Request requestFor(FunctionRecord& record, const zend_op_array& code, uint32_t start) {
  return {code, record, storeOf(record).keys, start, false, nullptr, nullptr, nullptr, {}, {}};
}

bool hasPrologue(const Site& site, const zend_op_array& code) {
  return site.kind == Site::Kind::Entry && code.function_name != nullptr;
}

void publish(Site& site, const zend_op_array& code, const void* translation) {
  if (translation == nullptr) {
    // An earlier version, if there is one, is still right.
    site.versions = kVersionLimit;
    site.countdown = INT32_MAX;
    if (site.code == nullptr) site.target = addressOf(tusk_interpret);
    return;
  }
  site.code = translation;
  site.isIdle = false;
  std::atomic_thread_fence(std::memory_order_release);
  site.target = addressOf(tusk_enter);
  if (hasPrologue(site, code)) site.record->nativeEntry = translation;
}

void optimize(Site& site, const zend_op_array& code) {
  translate::Request request =
      requestFor(*site.record, code, hasPrologue(site, code) ? 0 : site.opline);
  request.prologue = hasPrologue(site, code);
  request.site = &site;
  const cache::CodeCache& cache = *site.record->cache;
  const size_t before = cache.codeBytes();
  const void* translation = compile(request);
  site.countdown = failuresBeforeRetry(site, cache.codeBytes() - before);
  ++site.versions;
  publish(site, code, translation);
}

void compileFirstTracelet(Site& site, zend_execute_data& frame) {
  const zend_op_array& code = frame.func->op_array;
  profile::Link head{nullptr, hasPrologue(site, code) ? 0 : site.opline, 0};
  translate::Request request = requestFor(*site.record, code, head.opline);
  request.prologue = hasPrologue(site, code);
  request.link = &head;
  request.liveFrame = &frame;
  publish(site, code, compile(request));
}

// Makes sure that the profile learns from the way that the interpreter is about to go.
void resumeRecording(FunctionRecord& record, const zend_op_array& code, uint32_t opline) {
  if (!record.profile->isRecording) recordAll(record, code);
  const uint32_t end = std::min(std::max(opline, record.profile->bodyStart) + 3, code.last);
  for (uint32_t index = std::max(opline, record.profile->bodyStart); index < end; ++index) {
    setInterpreter(record, index, addressOf(tusk_record));
  }
}

}  // namespace

FunctionProfile* makeProfile(FunctionRecord& record, const zend_op_array& code) {
  cache::CodeCache& cache = *record.cache;
  const std::vector<zend::LoopRange> ranges = zend::loopRangesOf(code);
  const size_t locals = std::min<size_t>(code.last_var, profile::LoopProfile::kLocalLimit);
  auto* made = cache.allocate<FunctionProfile>();
  auto* oplines = cache.allocate<profile::OplineProfile>(code.last);
  auto* handlers = cache.allocate<const void*>(code.last);
  auto* loops = cache.allocate<profile::LoopProfile>(ranges.size());
  auto* seen = cache.allocate<profile::Seen>(2 * locals * ranges.size());
  if (cache.isFull()) return nullptr;
  *made = {oplines, handlers, {loops, ranges.size()}, {}, 0, zend::bodyStartOf(code)};
  for (const zend::LoopRange& range : ranges) {
    *loops++ = {range.header, range.first, range.last, 0, seen, seen + locals};
    seen += 2 * locals;
  }
  for (uint32_t index = 0; index < code.last; ++index) {
    const bool isPatched = isTuskHandler(code.opcodes[index].handler);
    handlers[index] = isPatched ? record.originalHandler(index) : code.opcodes[index].handler;
    if (index < made->bodyStart && profile::hasTargets(code, code.opcodes[index])) {
      oplines[index].targets = cache.allocate<profile::Targets>();
    }
  }
  return made;
}

void siteBecameHot(Site& site, zend_execute_data& frame) {
  FunctionRecord& record = *site.record;
  if (record.profile == nullptr && !isWorthCompiling(site)) {
    site.countdown = instance.settings.threshold;
    return startWindow(site);
  }
  const Lease lease = leaseFor(record);
  if (!lease) {
    site.countdown = kPatience;
  } else if (site.target != addressOf(tusk_count) || waitsForSavedProfile(site)) {
    // Another worker has been quicker, or the countdown has begun again.
  } else if (instance.settings.mode == Settings::Mode::Live && !instance.settings.stats) {
    compileFirstTracelet(site, frame);
  } else if (record.profile == nullptr) {
    if (!startProfiling(site, frame.func->op_array)) publish(site, frame.func->op_array, nullptr);
  } else if (instance.settings.mode == Settings::Mode::Live) {
    compileFirstTracelet(site, frame);
  } else {
    optimize(site, frame.func->op_array);
  }
}

bool retranslate(Site& site) {
  if (site.versions == 0 || site.versions >= kVersionLimit) return false;
  const void* before = site.code;
  // No guard has failed, so this is the same version once more.
  --site.versions;
  optimize(site, *site.record->code);
  return site.code != before;
}

void countUnhookedCall(zend_execute_data& frame) {
  Site& entry = profile::recordOf(frame.func->op_array)->sites().front();
  // A tracelet is made from a frame's values, which are not all there yet.
  if (entry.hooked || instance.settings.mode == Settings::Mode::Live ||
      entry.target != addressOf(tusk_count))
    return;
  if (--entry.countdown <= 0) siteBecameHot(entry, frame);
}

const void* recordOpline(zend_execute_data& frame, const zend_op& op) {
  FunctionRecord& record = *profile::recordOf(frame.func->op_array);
  const auto index = static_cast<uint32_t>(&op - record.oplines);
  FunctionProfile* seen = record.profile;
  // Opcache has restarted under preloaded code, since the handler was read.
  if (seen == nullptr) return op.handler;
  if (instance.settings.stats) {
    ++instance.counters.oplines.interpreter[op.opcode];
  } else if (seen->oplines[index].count > instance.settings.optimizeThreshold + kRecordingLimit) {
    setInterpreter(record, index, seen->handlers[index]);
  }
  if (instance.settings.inspect) insight::noteOpline(frame, op);
  profile::record(record, *seen, frame, op);
  return seen->handlers[index];
}

void countFailure(runtime::ExitToken token, zend_execute_data& frame) {
  insight::noteFailure(token, frame);
  auto* site = reinterpret_cast<Site*>(uintptr_t{token.subject});
  FunctionRecord& record = *profile::recordOf(frame.func->op_array);
  if (site == nullptr || token.version != site->versions || site->versions >= kVersionLimit ||
      record.profile == nullptr || isOutsider())
    return;
  const auto index = static_cast<uint32_t>(frame.opline - record.oplines);
  resumeRecording(record, frame.func->op_array, index);
  // The profile learns of new types and ways by itself, but some guards still fail after that.
  const bool isLearned = token.reason == ExitReason::Unreached ||
                         (token.reason == ExitReason::Type && site->versions < 4);
  uint8_t& misses = record.profile->oplines[index].misses;
  if (token.reason == ExitReason::Hoisted) {
    site->hoistingFailed = true;
  } else if (!isLearned && misses < UINT8_MAX - 1) {
    ++misses;
  }
  // The next entry makes the next version. Compiled callers enter through the interpreter until
  // then.
  if (--site->countdown <= 0 && site->target == addressOf(tusk_enter)) {
    site->target = addressOf(tusk_count);
    if (site->kind == Site::Kind::Entry)
      site->record->nativeEntry = addressOf(tusk_call_interpreted);
  }
}

const void* follow(profile::Link& link, zend_execute_data& frame) {
  FunctionRecord& record = *profile::recordOf(frame.func->op_array);
  const Lease lease = leaseFor(record);
  if (!lease || link.code != nullptr || link.failed) return link.code;
  translate::Request request = requestFor(record, frame.func->op_array, link.opline);
  request.link = &link;
  request.liveFrame = &frame;
  link.code = compile(request);
  link.failed = link.code == nullptr;
  return link.code;
}

}  // namespace tusk::jit
