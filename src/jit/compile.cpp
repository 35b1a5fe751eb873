#include "jit/compile.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "insight/compilation.h"
#include "ir/checker.h"
#include "ir/printer.h"
#include "jit/log.h"
#include "opt/pipeline.h"
#include "zend/oplines.h"

namespace tusk::jit {
namespace {

constexpr int kAttempts = 3;

// One guard in about a hundred fails.
uintptr_t passesUnderStress() {
  static uint64_t state = instance.settings.stressSeed;
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 33) % 97 != 0 ? 1 : 0;
}

TranslationKind kindOf(const translate::Request& request) {
  return request.link != nullptr ? TranslationKind::Live : TranslationKind::Optimized;
}

std::string titleOf(const translate::Request& request) {
  return fmt::format("{} {} at {}:{} (opline {})", nameOf(kindOf(request)),
                     zend::nameOf(request.code), ZSTR_VAL(request.code.filename),
                     request.code.opcodes[request.start].lineno, request.start);
}

void check(std::string_view phase, const ir::Unit& unit) {
  const std::vector<std::string> faults = ir::check(unit);
  if (!faults.empty())
    throw std::logic_error{fmt::format("after {}: {}\n{}", phase, faults.front(), ir::print(unit))};
}

void dump(const translate::Request& request, const ir::Unit& unit, const backend::MachineCode& code,
          const backend::Placement& placement) {
  const Settings& settings = instance.settings;
  if (settings.dumpIr || settings.dumpAsm) fmt::print(stderr, "--- {}\n", titleOf(request));
  if (settings.dumpIr) fmt::print(stderr, "{}", ir::print(unit));
  if (settings.dumpAsm) {
    fmt::print(stderr, "hot:\n{}cold:\n{}", backend::disassemble(code.hot, placement.hot.data()),
               backend::disassemble(code.cold, placement.cold.data()));
  }
}

void install(cache::CodeCache& cache, const backend::MachineCode& code) {
  std::ranges::copy(code.data, cache.data.take(code.data.size()));
  cache::writeCode(cache.cold.take(code.cold.size()), code.cold);
  cache::writeCode(cache.hot.take(code.hot.size()), code.hot);
}

const void* attempt(const translate::Request& request, translate::Report& report) {
  const Settings& settings = instance.settings;
  cache::CodeCache& cache = *request.record.cache;
  insight::Compilation compilation{request};
  const auto finished = [&](std::string_view phase) { compilation.finished(phase); };
  ir::Unit unit;
  translate::translate(request, unit, report);
  report.current = nullptr;

  opt::PipelineOptions options;
  options.full = request.site != nullptr;
  options.hoistGuards = request.site != nullptr && !request.site->hoistingFailed;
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
  const std::optional<backend::MachineCode> code =
      backend::generateCode(unit, placement, instance.stubs, {settings.verify, finished});
  if (!code) {
    cache.markFull();
    return nullptr;
  }
  install(cache, *code);
  finished("install");
  compilation.record(report, unit, *code, placement);
  dump(request, unit, *code, placement);
  Totals& totals = storeOf(request.record).totals;
  ++totals.translations[static_cast<int>(kindOf(request))];
  totals.inlinedCalls +=
      std::ranges::count(report.inlining, nullptr, &translate::InlineDecision::refusal);
  logTranslation(kindOf(request), request.code, request.start,
                 code->hot.size() + code->cold.size());
  return code->entry;
}

// Each retry interprets the opline that failed, or else does without inlining.
const void* attemptWithRetries(translate::Request& request) {
  for (int tries = 0; tries < kAttempts && !request.record.cache->isFull(); ++tries) {
    translate::Report report;
    try {
      return attempt(request, report);
    } catch (const std::exception& error) {
      ++storeOf(request.record).totals.failures;
      const bool isFault = dynamic_cast<const std::runtime_error*>(&error) == nullptr;
      if (instance.settings.verify && isFault) {
        fmt::print(stderr, "Tusk: {} failed {}\n", titleOf(request), error.what());
        std::abort();
      }
      if (report.current == nullptr || !request.troublesome.insert(report.current).second)
        request.options.inlining = false;
    }
  }
  return nullptr;
}

}  // namespace

const void* compile(translate::Request& request) {
  const Settings& settings = instance.settings;
  request.options = {settings.inlining,
                     settings.peeling,
                     settings.unbuiltLists,
                     settings.lazyStores,
                     settings.stressSeed != 0 ? passesUnderStress : nullptr,
                     settings.stats ? &instance.counters.oplines : nullptr};
  request.options.verify = settings.verify;
  const auto started = std::chrono::steady_clock::now();
  const void* entry = attemptWithRetries(request);
  const int64_t nanoseconds = (std::chrono::steady_clock::now() - started).count();
  storeOf(request.record).totals.compileNanoseconds += nanoseconds;
  instance.counters.compileNanoseconds += nanoseconds;
  return entry;
}

}  // namespace tusk::jit
