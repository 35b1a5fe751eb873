#include "machine.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <sstream>
#include <stdexcept>

#include "evaluator.h"
#include "world.h"

extern "C" tusk::backend::WordPair enterCompiledCode(const void* code, void* frame);
asm(R"(
  .pushsection .text
enterCompiledCode:
  .irp r, rbx, rbp, r12, r13, r14, r15, rsi
  push %\r
  .endr
  mov %rsi, %r14
  mov threadRegister(%rip), %r15
  call *%rdi
  cmp (%rsp), %r14
  je 1f
  ud2
1:
  .irp r, rsi, r15, r14, r13, r12, rbp, rbx
  pop %\r
  .endr
  ret
  .popsection
)");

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

std::span<uint8_t> quarter(int index) {
  const size_t size = world().codeSpace.size() / 4;
  return world().codeSpace.subspan(index * size, size);
}

}  // namespace

const Placement& placement() {
  // The odd starts check that nothing counts on alignment.
  static const Placement areas{quarter(0).subspan(3), quarter(1).subspan(1), quarter(3).subspan(5)};
  return areas;
}

const Stubs& stubs() {
  static const Stubs installed = [] {
    const StubCode code = generateStubs(quarter(2).data(), kHandlers);
    std::ranges::copy(code.bytes, quarter(2).begin());
    return code.stubs;
  }();
  return installed;
}

MachineCode install(ir::Unit& unit, const CodegenOptions& options) {
  MachineCode code = generateCode(unit, placement(), stubs(), options);
  if (!code.fits(placement())) throw std::length_error{"the code does not fit"};
  std::ranges::copy(code.hot, placement().hot.begin());
  std::ranges::copy(code.cold, placement().cold.begin());
  std::ranges::copy(code.data, placement().data.begin());
  return code;
}

uint64_t threadRegister = 0;

WordPair run(const MachineCode& code) {
  threadRegister = world().hasThreads ? reinterpret_cast<uint64_t>(&world().thread()) : -77;
  return enterCompiledCode(code.entry, &world().frame());
}

std::string hotListing(const MachineCode& code) {
  std::istringstream lines{disassemble(code.hot, placement().hot.data())};
  std::string listing;
  for (std::string address, text; std::getline(lines >> address >> std::ws, text);) {
    const bool transfers = text.starts_with('j') || text.starts_with("call");
    if (transfers) text = text.substr(0, text.find(" 0x"));
    if (!text.starts_with("nop")) listing += text + '\n';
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
