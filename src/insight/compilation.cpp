#include "insight/compilation.h"

#include <algorithm>
#include <array>

#include "insight/observer.h"
#include "ir/printer.h"

namespace tusk::insight {
// Gives each function of a translation its index, the outermost one 0.
class Compilation::FunctionTable {
  static constexpr size_t kFunctionLimit = 1 << 12;

 public:
  explicit FunctionTable(const FunctionRecord& root) : records{&root} {}

  uint16_t indexOf(const zend_op_array& code) {
    const FunctionRecord* record = profile::recordOf(code);
    const size_t index = std::ranges::find(records, record) - records.begin();
    if (record == nullptr || index == kFunctionLimit) return 0;
    if (index == records.size()) records.push_back(record);
    return index;
  }

  std::vector<const FunctionRecord*> records;
};

namespace {

// The prologue comes before the first opline, and so has no position.
translate::SourcePosition positionOf(const translate::Job& job, const translate::Report& report,
                                     uint32_t origin) {
  if (origin < report.positions.size()) return report.positions[origin];
  return {&job.code, job.start};
}

template <typename Memory, typename Items, typename T = typename Items::value_type>
std::span<const T> keep(Memory& memory, const Items& items) {
  T* copy = memory.template allocate<T>(items.size());
  if (copy == nullptr) return {};
  std::ranges::copy(items, copy);
  return {copy, items.size()};
}

uint32_t offsetIn(const Translation& translation, const uint8_t* address) {
  const auto hotOffset = static_cast<size_t>(address - translation.hot.data());
  return hotOffset <= translation.hot.size()
             ? hotOffset
             : translation.hot.size() + (address - translation.cold.data());
}

// One for each origin. A callee is translated right after its call, and a frame higher.
std::vector<Place> placesOf(const translate::Report& report, auto& functions) {
  std::vector<Place> places;
  std::vector<uint32_t> open;
  for (const translate::SourcePosition& position : report.positions) {
    while (!open.empty() && report.positions[open.back()].depth >= position.depth) open.pop_back();
    places.push_back({open.empty() ? Place::kNone : open.back(), position.opline,
                      functions.indexOf(*position.code)});
    open.push_back(places.size() - 1);
  }
  return places;
}

std::vector<PlaceMark> placeMarksOf(const backend::MachineCode& code,
                                    const Translation& translation, size_t placeCount) {
  std::vector<PlaceMark> marks;
  for (const backend::OriginMark& mark : code.origins) {
    if (mark.origin < placeCount)
      marks.push_back({offsetIn(translation, mark.address), mark.origin});
  }
  return marks;
}

// One mark for each run of code from the same line.
template <typename Locate>
std::vector<SourceMark> marksOf(const backend::MachineCode& code, const Translation& translation,
                                auto& functions, Locate locate) {
  std::vector<SourceMark> marks;
  std::pair<const zend_op_array*, uint32_t> last{};
  for (const backend::OriginMark& mark : code.origins) {
    const auto [function, opline, depth] = locate(mark.origin);
    const std::pair line{function, function->opcodes[opline].lineno};
    if (std::exchange(last, line) == line) continue;
    marks.push_back({offsetIn(translation, mark.address), opline, functions.indexOf(*function)});
  }
  return marks;
}

std::string textOf(const ir::Instr& instr) {
  std::string text = ir::print(instr);
  // What an exit writes back is longer than all the rest.
  if (instr.state != nullptr) text.resize(std::min(text.rfind(" state("), text.size()));
  if (const size_t at = text.rfind(" origin("); at != std::string::npos)
    text.erase(at, text.find(')', at) + 1 - at);
  return text;
}

template <typename Locate>
BlockRecord recordOf(const ir::Block& block, Database& database, auto& functions, Locate locate) {
  std::vector<uint32_t> successors;
  for (const ir::Block* successor : block.successors()) successors.push_back(successor->id);
  std::string text;
  std::vector<SourceMark> instructions;
  for (const ir::Instr* instr : block.instrs) {
    const auto [function, opline, depth] = locate(instr->origin);
    instructions.push_back(
        {static_cast<uint32_t>(text.size()), opline, functions.indexOf(*function)});
    text += textOf(*instr) + '\n';
  }
  return {block.id,
          block.cold,
          block.weight,
          keep(database, successors),
          keep(database, text),
          keep(database, instructions)};
}

uint32_t countGuards(const ir::Unit& unit) {
  uint32_t guards = 0;
  for (const ir::Block* block : unit.blocks) {
    guards += std::ranges::count_if(block->instrs, [](const ir::Instr* instr) {
      return instr->has(ir::Exits) && runtime::ExitToken::from(instr->state->token).isFailure();
    });
  }
  return guards;
}

}  // namespace

Compilation::Compilation(const translate::Job& job)
    : job_{job}, database_{databaseOf(*job.record.cache)} {}

void Compilation::finished(std::string_view phase) {
  const auto started = std::exchange(last_, std::chrono::steady_clock::now());
  const std::span known{database_.phases, database_.phaseCount.get()};
  const size_t index = std::ranges::find(known, phase, &PhaseTotal::name) - known.begin();
  if (index == kPhaseLimit) return;
  if (index == known.size()) {
    database_.phases[index].name = phase;
    ++database_.phaseCount;
  }
  database_.phases[index].nanoseconds += (last_ - started).count();
  nanoseconds_[index] += (last_ - started).count();
}

bool Compilation::record(const translate::Report& report, const ir::Unit& unit,
                         const backend::MachineCode& code, const backend::Placement& placement) {
  cache::CodeCache& cache = database_.cache;
  auto* made = cache.allocate<Translation>();
  if (made == nullptr) return false;
  made->record = &job_.record;
  made->site = job_.site;
  made->version = job_.version;
  made->start = job_.start;
  made->hot = placement.hot.first(code.hot.size());
  made->cold = placement.cold.first(code.cold.size());
  made->data = placement.data.first(code.data.size());
  made->frameBytes = code.frameBytes;
  made->guards = countGuards(unit);
  FunctionTable functions{job_.record};
  for (const translate::InlineDecision& decision : report.inlining) {
    if (decision.refusal == nullptr) functions.indexOf(*decision.callee);
  }
  const auto locate = [&](uint32_t origin) { return positionOf(job_, report, origin); };
  made->marks = keep(cache, marksOf(code, *made, functions, locate));
  made->contentCount = functions.records.size();
  if (database_.isInspecting()) {
    Details details = detailsOf(functions, report, unit);
    details.placeMarks = keep(database_, placeMarksOf(code, *made, details.places.size()));
    made->details = keep(database_, std::array{details}).data();
  }
  made->functions = keep(cache, functions.records);
  if (cache.isFull()) return false;
  made->older = database_.newest;
  database_.newest = made;
  return true;
}

Details Compilation::detailsOf(FunctionTable& functions, const translate::Report& report,
                               const ir::Unit& unit) {
  keepReadable(*profile::recordOf(job_.code));
  const auto locate = [&](uint32_t origin) { return positionOf(job_, report, origin); };
  Details details;
  std::vector<InlineRecord> inlining;
  for (const translate::InlineDecision& decision : report.inlining) {
    inlining.push_back({decision.refusal, decision.call.opline,
                        functions.indexOf(*decision.call.code),
                        functions.indexOf(*decision.callee)});
  }
  details.inlining = keep(database_, inlining);
  std::vector<BlockRecord> blocks;
  for (const ir::Block* block : unit.blocks)
    blocks.push_back(recordOf(*block, database_, functions, locate));
  details.blocks = keep(database_, blocks);
  details.places = keep(database_, placesOf(report, functions));

  finished("inspect");
  std::vector<uint32_t> microseconds;
  for (const uint64_t time : nanoseconds_) microseconds.push_back((time + 500) / 1000);
  details.phaseMicroseconds = keep(database_, microseconds);
  return details;
}

std::vector<PhaseTotal> phaseTotals() {
  std::vector<PhaseTotal> totals;
  for (const Database* database : databases()) {
    if (database == nullptr) continue;
    for (const PhaseTotal& phase : std::span{database->phases, database->phaseCount.get()}) {
      const auto known = std::ranges::find(totals, phase.name, &PhaseTotal::name);
      known == totals.end() ? totals.push_back(phase)
                            : void(known->nanoseconds += phase.nanoseconds);
    }
  }
  return totals;
}

}  // namespace tusk::insight
