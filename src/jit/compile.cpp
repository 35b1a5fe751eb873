#include "jit/compile.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>

#include "backend/processor.h"
#include "insight/compilation.h"
#include "ir/checker.h"
#include "ir/printer.h"
#include "jit/account.h"
#include "jit/log.h"
#include "jit/pacing.h"
#include "jit/site_life.h"
#include "opt/pipeline.h"
#include "profile/scramble.h"
#include "zend/observers.h"
#include "zend/oplines.h"

namespace tusk::jit {
namespace {

constexpr int kAttempts = 3;
constexpr size_t kUsualTranslationsPerChunk = 32;

// Marks the time for which the compiler is at work on a function.
class Compiling {
 public:
  explicit Compiling(const profile::FunctionRecord& record) {
    insight::thisThread->compiling = &record;
  }
  Compiling(const Compiling&) = delete;
  ~Compiling() { insight::thisThread->compiling = nullptr; }
};

TranslationKind kindOf(const translate::Job& job) {
  return job.link != nullptr ? TranslationKind::Live : TranslationKind::Optimized;
}

std::string titleOf(const translate::Job& job) {
  return fmt::format("{} {} at {}:{} (opline {})", nameOf(kindOf(job)), zend::nameOf(job.code),
                     ZSTR_VAL(job.code.filename), job.code.opcodes[job.start].lineno, job.start);
}

void check(std::string_view phase, const ir::Unit& unit) {
  const std::vector<std::string> faults = ir::check(unit);
  if (!faults.empty())
    throw std::logic_error{fmt::format("after {}: {}\n{}", phase, faults.front(), ir::print(unit))};
}

void dump(const translate::Job& job, const ir::Unit& unit, const backend::MachineCode& code,
          const backend::Placement& placement) {
  const Settings& settings = server.settings;
  if (settings.dumpIr || settings.dumpAsm) fmt::print(stderr, "--- {}\n", titleOf(job));
  if (settings.dumpIr) fmt::print(stderr, "{}", ir::print(unit));
  if (settings.dumpAsm) {
    fmt::print(stderr, "hot:\n{}cold:\n{}", backend::disassemble(code.hot, placement.hot.data()),
               backend::disassemble(code.cold, placement.cold.data()));
  }
}

void copyInto(cache::CodeCache& cache, const backend::MachineCode& code) {
  std::ranges::copy(code.data, cache.data.take(code.data.size()));
  cache.room.writeCode(cache.cold.take(code.cold.size()), code.cold);
  cache.room.writeCode(cache.hot.take(code.hot.size()), code.hot);
  if (cache.isShared()) backend::synchronizeCores();
}

bool reserveRoom(cache::CodeCache& cache, size_t hot, size_t cold, size_t data) {
  const bool fits = cache.hot.reserve(hot) && cache.cold.reserve(cold) && cache.data.reserve(data);
  if (!fits) cache.markFull();
  return fits;
}

// Null if the code needs more room than it was given.
const void* attempt(const translate::Job& job, translate::Report& report) {
  runtime::CacheKeys& keys = storeOf(job.record).keys;
  translate::KeyDrafts drafts{{keys.words, *job.record.cache}, {keys.questions, *job.record.cache}};
  const Settings& settings = server.settings;
  cache::CodeCache& cache = *job.record.cache;
  insight::Compilation compilation{job};
  const auto finished = [&](std::string_view phase) { compilation.finished(phase); };
  ir::Unit unit;
  translate::translate(job, drafts, unit, report);
  report.current = nullptr;

  opt::PipelineOptions options;
  options.full = job.site != nullptr;
  options.hoistGuards = job.options.hoisting;
  options.disabledPasses = settings.disabledPasses;
  options.afterPass = [&](std::string_view pass, const ir::Unit& result) {
    finished(pass);
    if (!settings.verify) return;
    check(pass, result);
    finished("verify");
  };
  options.afterPass("translate", unit);
  opt::optimize(unit, options);

  const backend::Placement placement{cache.hot.room(), cache.cold.room(), cache.data.room()};
  backend::CodegenOptions codegen{settings.verify, finished, false, job.options.stressesSlowPaths};
  if (zend::kIsThreadSafe) {
    codegen.threads = {runtime::tablesOffset()};
  } else {
    codegen.anchor = zend::executorGlobals();
  }
  const backend::MachineCode code =
      backend::generateCode(unit, placement, storeOf(job.record).stubs, codegen);
  if (!code.fits(placement)) {
    // At another address, some instructions and padding may be longer.
    const auto withSlack = [](const auto& bytes) { return bytes.size() + bytes.size() / 8 + 64; };
    reserveRoom(cache, withSlack(code.hot), withSlack(code.cold), withSlack(code.data));
    return nullptr;
  }
  if (!drafts.words.commit() || !drafts.questions.commit()) return nullptr;
  copyInto(cache, code);
  finished("install");
  if (!compilation.record(report, unit, code, placement)) return nullptr;
  announceNewCode();
  dump(job, unit, code, placement);
  Totals& totals = storeOf(job.record).totals;
  ++totals.translations[static_cast<int>(kindOf(job))];
  totals.inlinedCalls +=
      std::ranges::count(report.inlining, nullptr, &translate::InlineDecision::refusal);
  logTranslation(kindOf(job), job.code, job.start, code.hot.size() + code.cold.size());
  return code.entry;
}

// Each retry interprets the opline that failed, or else does without inlining.
Compiled attemptWithRetries(translate::Job& job) {
  cache::CodeCache& cache = *job.record.cache;
  // So that few translations have to be made twice.
  const size_t usual = cache.room.chunkBytes() / kUsualTranslationsPerChunk;
  for (int failures = 0; failures < kAttempts && !cache.isFull();) {
    if (!reserveRoom(cache, usual, usual, usual)) break;
    translate::Report report;
    try {
      if (const void* entry = attempt(job, report)) return {entry, report.oplinesPerRun};
    } catch (const std::exception& error) {
      ++failures;
      ++storeOf(job.record).totals.failures;
      const bool isFault = dynamic_cast<const std::runtime_error*>(&error) == nullptr;
      if (server.settings.verify && isFault) {
        fmt::print(stderr, "Tusk: {} failed {}\n", titleOf(job), error.what());
        std::abort();
      }
      if (report.current == nullptr || !job.troublesome.insert(report.current).second)
        job.options.inlining = false;
    }
  }
  return {};
}

translate::Options optionsFromSettings() {
  const Settings& settings = server.settings;
  return {.inlining = settings.inlining,
          .peeling = settings.peeling,
          .knowsLiterals = settings.knowsLiterals,
          .lazyStores = settings.lazyStores,
          .intrinsics = settings.intrinsics,
          .directCallbacks = settings.directCallbacks,
          .placesArguments = settings.placesArguments,
          .servesSamplers = zend::hasSampler(),
          .showsLoops = settings.isServer,
          .stressesExits = settings.exitStressSeed != 0,
          .stressesSlowPaths = settings.slowPathStressSeed != 0,
          .verify = settings.verify,
          .counts = settings.stats ? &server.oplines : nullptr};
}

Compiled compile(translate::Job& job, profile::FunctionRecord& record) {
  const auto started = std::chrono::steady_clock::now();
  const int64_t cpuBefore = cpuNanoseconds();
  const Compiled compiled = attemptWithRetries(job);
  if (compiled.entry != nullptr) record.hasDynamicScope = zend::hasDynamicScope(job.code);
  // A saved profile has shown that this pays.
  if (record.savedNumber == 0) charge(record, cpuNanoseconds() - cpuBefore);
  const int64_t nanoseconds = (std::chrono::steady_clock::now() - started).count();
  storeOf(job.record).totals.compileNanoseconds += nanoseconds;
  thisThread->counters.compileNanoseconds += nanoseconds;
  return compiled;
}

}  // namespace

PreparedRegion prepareRegion(profile::Site& site, Purpose purpose) {
  const Compiling compiling{*site.record};
  translate::Options options = optionsFromSettings();
  options.hoisting = !site.hoistingFailed;
  options.countsWork = server.settings.hasAutoOptimizeThreshold && purpose == Purpose::WarmingUp &&
                       site.record->savedNumber == 0;
  // A server retranslates everything.
  options.mayOutgrow = options.countsWork && !usesServersAccount(*site.record);
  std::optional<std::minstd_rand> dice;
  if (server.settings.profileStressSeed != 0) {
    dice = stressDice(site);
    options.inliningScale = std::exp2(static_cast<int>((*dice)() % 6) - 2);
    options.peeling &= (*dice)() % 4 != 0;
    options.servesSamplers |= (*dice)() % 4 == 0;
    options.showsLoops |= (*dice)() % 4 == 0;
  }
  profile::Snapshot snapshot = translate::snapshotFor(*site.record, options);
  if (dice) profile::scramble(snapshot, *dice);
  return {site, options, std::move(snapshot)};
}

uint8_t nextVersionOf(const profile::Site& site) {
  constexpr uint8_t kVersionAfterWrap = 100;
  return site.versions == UINT8_MAX ? kVersionAfterWrap : site.versions + 1;
}

Compiled compileRegion(const PreparedRegion& region) {
  const profile::Site& site = region.site;
  const Compiling compiling{*site.record};
  translate::Job job{region.snapshot, region.options};
  job.prologue = hasPrologue(site);
  job.start = job.prologue ? 0 : site.opline;
  job.site = &site;
  job.isLoop = site.kind == profile::Site::Kind::Loop;
  job.version = nextVersionOf(site);
  return compile(job, *site.record);
}

const void* compileTracelet(const profile::Link& link, zend_execute_data& frame, bool hasPrologue) {
  profile::FunctionRecord& record = *profile::recordOf(frame.func->op_array);
  const Compiling compiling{record};
  const profile::Snapshot snapshot{record};
  translate::Job job{snapshot, optionsFromSettings()};
  job.prologue = hasPrologue;
  job.start = link.opline;
  job.link = &link;
  job.liveFrame = &frame;
  return compile(job, record).entry;
}

}  // namespace tusk::jit
