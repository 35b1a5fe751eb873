#include "machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <sstream>
#include <stdexcept>

#include "backend/target.h"
#include "evaluator.h"
#include "world.h"

namespace tusk::backend::testing {
namespace {

uint64_t answer(Stop::Kind kind, SyncPoint point, std::vector<uint64_t> operands) {
  Stop stop{.kind = kind, .token = point.token(), .operands = std::move(operands)};
  if (point.framePointer() != &world().frame()) std::abort();
  if (kind == Stop::Exit) point.makeVirtuals();
  stop.stores.resize(point.storeCount());
  point.listStores(stop.stores.data());
  for (int i = 0; i < point.retainCount(); ++i) stop.retains.push_back(point.retain(i));
  const Answer answer = handleStop(stop);
  if (kind == Stop::SlowCall || kind == Stop::Resolve) point.setResult(answer.result);
  return answer.outcome;
}

std::vector<uint64_t> operandsOf(SyncPoint point, int argumentCount) {
  std::vector<uint64_t> operands{static_cast<uint64_t>(point.immediate())};
  for (int i = 0; i < argumentCount; ++i) operands.push_back(point.argument(i));
  return operands;
}

constexpr SyncHandlers kHandlers{
    .exit = [](SyncPoint point) { return answer(Stop::Exit, point, {}); },
    .slowCall =
        [](SyncPoint point) {
          return answer(Stop::SlowCall, point,
                        operandsOf(point, point.immediate() & kArgumentCountMask));
        },
    .resolve = [](SyncPoint point) { return answer(Stop::Resolve, point, operandsOf(point, 1)); },
    .release =
        [](SyncPoint point, void* counted) {
          return answer(Stop::Release, point, {reinterpret_cast<uint64_t>(counted)});
        },
    .leave = leave,
    .freeString = freeString,
};

std::span<uint8_t> areaAt(size_t megabytes, int skew) {
  constexpr size_t kAreaBytes = size_t{12} << 20;
  return world().codeSpace.subspan((megabytes << 20) + skew, kAreaBytes - skew);
}

void writeCode(std::span<const uint8_t> code, std::span<uint8_t> area) {
  std::ranges::copy(code, area.begin());
  char* start = reinterpret_cast<char*>(area.data());
  __builtin___clear_cache(start, start + code.size());
}

}  // namespace

// The odd starts check that nothing counts on more alignment than it must.
Placement placement() {
  return {areaAt(world().isSpread ? 200 : 0, 3 * kAlignment),
          areaAt(world().isSpread ? 500 : 12, kAlignment), areaAt(36, 5)};
}

const Stubs& stubs() {
  static const Stubs installed = [] {
    const std::span area = areaAt(24, 0);
    const StubCode code = generateStubs(area.data(), kHandlers);
    writeCode(code.bytes, area);
    return code.stubs;
  }();
  return installed;
}

MachineCode install(ir::Unit& unit, CodegenOptions options) {
  options.anchor = &world().thread();
  MachineCode code = generateCode(unit, placement(), stubs(), options);
  if (!code.fits(placement())) throw std::length_error{"the code does not fit"};
  writeCode(code.hot, placement().hot);
  writeCode(code.cold, placement().cold);
  std::ranges::copy(code.data, placement().data.begin());
  return code;
}

uint64_t threadRegister = 0;

WordPair run(const MachineCode& code) {
  const bool isKept = world().hasThreads || (kAllocatable & setOf(kThreadPointer)) == 0;
  threadRegister = isKept ? reinterpret_cast<uint64_t>(&world().thread()) : -77;
  return enterCompiledCode(code.entry, &world().frame());
}

std::string hotListing(const MachineCode& code) {
  std::istringstream lines{disassemble(code.hot, placement().hot.data())};
  std::string listing;
  for (std::string address, text; std::getline(lines >> address >> std::ws, text);) {
    if (!text.starts_with("nop")) listing += withoutTarget(text) + '\n';
  }
  return listing;
}

std::string findDifference(const ir::Unit& unit, const MachineCode& code,
                           const std::function<void()>& prepare) {
  prepare();
  const std::optional<WordPair> expected = evaluate(unit);
  if (!expected) return "";
  const std::vector<uint64_t> expectedLog = world().log;
  std::array<Region, World::kRegionCount> expectedMemory;
  std::ranges::transform(world().regions, expectedMemory.begin(), [](Region* r) { return *r; });

  prepare();
  const WordPair actual = run(code);
  if (world().log != expectedLog) {
    const auto at = std::ranges::mismatch(expectedLog, world().log).in1 - expectedLog.begin();
    return fmt::format("the runtime saw something else at word {} of its log", at);
  }
  for (size_t region = 0; region < expectedMemory.size(); ++region) {
    if (std::memcmp(&expectedMemory[region], world().regions[region], sizeof(Region)) != 0) {
      return fmt::format("region {} differs", region);
    }
  }
  if (actual.first == expected->first && actual.second == expected->second) return "";
  return fmt::format("returned ({:#x}, {:#x}) in place of ({:#x}, {:#x})", actual.first,
                     actual.second, expected->first, expected->second);
}

}  // namespace tusk::backend::testing
