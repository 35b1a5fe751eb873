// Escape analysis. An allocation that is only filled, freed and seen by exits becomes virtual: the
// exits make it and fill it as far as it had got, and freeing it is releasing what it holds. Any
// other use lets it escape, on all paths. So does a slow path, since PHP code could keep it there.
#include <algorithm>
#include <deque>

#include "ir/cfg.h"
#include "opt/edit.h"
#include "opt/passes.h"

namespace tusk::opt {
namespace {

using namespace ir;

// Each exit repeats the stores.
constexpr int kMostSteps = 48;
constexpr size_t kMostLive = 8;

// A Store or a Hold, after those that came before it on the same path.
struct Step {
  Instr* instr;
  const Step* previous;
  int number;
};

struct Live {
  const Instr* allocation;
  const Step* last;

  bool operator==(const Live&) const = default;
};

const Instr* allocationOf(const Instr* value) {
  if (value->is(Op::Second)) value = value->args[0];
  return value->is(Op::Allocate) ? value : nullptr;
}

std::vector<Instr*> stepsOf(const Live& live, Op kind) {
  std::vector<Instr*> instrs;
  for (const Step* step = live.last; step != nullptr; step = step->previous) {
    if (step->instr->is(kind)) instrs.push_back(step->instr);
  }
  std::ranges::reverse(instrs);
  return instrs;
}

// A rehearsal finds which allocations escape, and the real run removes the others.
class Sinker {
 public:
  explicit Sinker(Unit& unit)
      : unit_{unit}, cfg_{unit.cfg()}, atEnd_(unit.blockIdLimit()), escapes_{unit} {}

  bool run(std::span<Instr* const> allocations) {
    sweep();
    if (std::ranges::all_of(allocations, [&](Instr* each) { return escapes_.get(each); }))
      return false;
    isRehearsal_ = false;
    sweep();
    for (Instr* allocation : allocations) {
      if (escapes_.get(allocation) == 0) allocation->op = Op::Virtual;
    }
    return true;
  }

 private:
  void sweep() {
    for (Block* block : cfg_.order()) {
      enter(*block);
      for (Instr* instr : block->instrs) {
        if (visit(instr) && !isRehearsal_) out_.push_back(instr);
      }
      if (block->hoistExit != nullptr)
        forEachUse(*block->hoistExit, [&](const Instr* value) { escape(value); });
      if (!isRehearsal_) setInstrs(*block, out_);
      atEnd_[block->id] = live_;
    }
  }

  // One that is dropped here escapes at its next use, if it has any.
  void enter(const Block& block) {
    live_.clear();
    const auto predecessors = cfg_.predecessors(&block);
    if (predecessors.empty() || cfg_.isLoopHeader(&block)) return;
    live_ = atEnd_[predecessors.front()->id];
    for (const Block* other : predecessors.subspan(1)) {
      const std::vector<Live>& theirs = atEnd_[other->id];
      std::erase_if(live_, [&](const Live& mine) { return std::ranges::count(theirs, mine) == 0; });
    }
  }

  void escape(const Instr* value) {
    const Instr* allocation = allocationOf(value);
    if (allocation == nullptr) return;
    escapes_[allocation] = 1;
    std::erase_if(live_, [&](const Live& live) { return live.allocation == allocation; });
  }

  // For a use that needs its contents. Null if the value is no allocation, or escapes.
  Live* find(const Instr* value) {
    const Instr* allocation = allocationOf(value);
    if (allocation == nullptr) return nullptr;
    const auto found = std::ranges::find(live_, allocation, &Live::allocation);
    if (found != live_.end() && escapes_.get(allocation) == 0) return &*found;
    escape(value);
    return nullptr;
  }

  // Returns whether the instruction is still needed.
  bool visit(Instr* instr) {
    if (instr->is(Op::Second)) return true;
    if (instr->is(Op::Allocate)) {
      if (live_.size() == kMostLive) live_.erase(live_.begin());
      if (escapes_.get(instr) == 0) live_.push_back({instr, nullptr});
      return true;
    }
    if (instr->state != nullptr) visitState(*instr);
    const bool fills = instr->is(Op::Store) || instr->is(Op::Hold);
    const bool frees =
        instr->is(Op::Release) && instr->args[0]->is(Op::Allocate) && instr->args[1]->isConst();
    for (const Instr* arg : instr->args.subspan(fills || frees ? 1 : 0)) escape(arg);
    Live* live = fills || frees ? find(instr->args[0]) : nullptr;
    if (live == nullptr) return true;
    fills ? addStep(*live, instr) : free(*live, *instr);
    return false;
  }

  void addStep(Live& live, Instr* instr) {
    constexpr int kNarrowestWriteback = 4;
    const int number = live.last != nullptr ? live.last->number + 1 : 1;
    live.last = &steps_.emplace_back(Step{instr, live.last, number});
    if (number > kMostSteps || bytesOf(instr->width) < kNarrowestWriteback) escape(instr->args[0]);
  }

  void free(const Live live, const Instr& release) {
    std::erase(live_, live);
    std::vector<Instr*> holds = stepsOf(live, Op::Hold);
    const auto isString = [](const Instr* hold) { return hold->imm == 0; };
    // Only the last of them may leave from its slow path, so strings go first.
    if (std::ranges::stable_partition(holds, isString).size() > 1 && !release.stays)
      return escape(live.allocation);
    if (isRehearsal_) return;
    for (const Instr* hold : holds) {
      Instr* each =
          unit_.newInstr(isString(hold) ? Op::ReleaseString : Op::Release, hold->args.subspan(1));
      each->imm = hold->imm;
      each->origin = release.origin;
      if (!isString(hold)) each->state = release.state;
      emit(unit_, each, out_);
    }
  }

  void visitState(Instr& instr) {
    seen_.clear();
    forEachUse(*instr.state, [&](const Instr* value) {
      const Live* live = find(value);
      if (live == nullptr || std::ranges::count(seen_, *live) != 0) return;
      instr.has(Exits) && seen_.size() < kMostVirtuals ? seen_.push_back(*live) : escape(value);
    });
    if (isRehearsal_ || seen_.empty()) return;
    const State& state = *instr.state;
    std::vector<Writeback> stores;
    for (const Live& live : seen_) {
      for (const Instr* store : stepsOf(live, Op::Store)) {
        const Writeback next{store->args[0], store->args[1], static_cast<int32_t>(store->imm),
                             store->width};
        std::erase_if(stores, [&](const Writeback& old) {
          return old.base == next.base && old.offset == next.offset && old.width == next.width;
        });
        stores.push_back(next);
      }
    }
    stores.insert(stores.end(), state.stores.begin(), state.stores.end());
    instr.state = unit_.newState(stores, state.retains, state.token, state.fixedStores);
  }

  Unit& unit_;
  const Cfg& cfg_;
  bool isRehearsal_ = true;
  std::vector<std::vector<Live>> atEnd_;
  std::vector<Live> live_;
  std::vector<Live> seen_;
  InstrTable<uint8_t> escapes_;
  std::deque<Step> steps_;
  std::pmr::vector<Instr*> out_;
};

}  // namespace

bool sinkAllocations(Unit& unit) {
  std::vector<Instr*> allocations;
  for (const Block* block : unit.blocks) {
    std::ranges::copy_if(block->instrs, std::back_inserter(allocations),
                         [](const Instr* instr) { return instr->is(Op::Allocate); });
  }
  return !allocations.empty() && Sinker{unit}.run(allocations);
}

void lowerAllocations(Unit& unit) {
  for (Block* block : unit.blocks) {
    std::erase_if(block->instrs, [](const Instr* instr) { return instr->is(Op::Hold); });
    for (Instr* instr : block->instrs) {
      if (!instr->is(Op::Allocate)) continue;
      instr->op = Op::Call;
      instr->power = Power::BailsOut;
    }
  }
}

}  // namespace tusk::opt
