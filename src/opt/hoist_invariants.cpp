#include <algorithm>
#include <ranges>
#include <utility>

#include "ir/cfg.h"
#include "opt/edit.h"
#include "opt/loop_effects.h"
#include "opt/passes.h"
#include "opt/value_numbering.h"

// Moves what a loop cannot change to the block before it, from the inner loops outwards. A hoisted
// guard leaves by that block's hoistExit, before the loop has done anything.
namespace tusk::opt {
namespace {

using namespace ir;

// A guard in a block with this share of the header's weight runs on about every iteration.
constexpr double kNearlyAlways = 0.9;

// The checks that stay in the loop, on some path from its header to a place.
struct Barriers {
  bool forLoads = false;
  bool forDivisions = false;

  void add(const Barriers& other) {
    forLoads |= other.forLoads;
    forDivisions |= other.forDivisions;
  }
};

enum class Status : uint8_t { Stays, Invariant, Hoisted };

class Hoister {
 public:
  Hoister(Unit& unit, const Cfg& cfg, const LoopForest& forest, bool hoistsGuards)
      : cfg_{cfg},
        forest_{forest},
        loopEffects_{effectsOfLoops(forest)},
        hoistsGuards_{hoistsGuards},
        status_{unit},
        barriersAtEnd_(unit.blockIdLimit()) {}

  void hoistFrom(const Loop& loop) {
    const auto entries = cfg_.forwardPredecessors(loop.header);
    if (entries.size() != 1) return;
    loop_ = &loop;
    preheader_ = entries.front();
    invariants_.clear();
    for (const Block* block : loop.members) findInvariants(*block);
    choose();
    move();
  }

 private:
  const LoopEffects& effects() const { return loopEffects_[loop_->index]; }

  // The member of the current loop that is or holds the block.
  const Block* memberFor(const Block* block) const {
    for (const Loop* inner = forest_.loopOf(block); inner != loop_; inner = inner->parent) {
      block = inner->header;
    }
    return block;
  }

  void findInvariants(const Block& block) {
    Barriers barriers;
    if (&block != loop_->header) {
      for (const Block* predecessor : cfg_.forwardPredecessors(&block)) {
        barriers.add(barriersAtEnd_[memberFor(predecessor)->id]);
      }
    }
    if (const Loop* inner = forest_.loopOf(&block); inner != loop_) {
      barriers.add({loopEffects_[inner->index].protectsLoads, true});
    } else {
      const bool movesExits =
          hoistsGuards_ && preheader_->hoistExit != nullptr && runsNearlyAlways(block);
      for (Instr* instr : block.instrs) {
        if (!block.cold && canHoist(*instr, barriers, movesExits)) {
          status_[instr] = Status::Invariant;
          invariants_.push_back(instr);
        } else {
          barriers.add({protectsLoads(*instr),
                        isGuard(*instr) || protectsLoads(*instr) || instr->targets.size() > 1});
        }
      }
    }
    barriersAtEnd_[block.id] = barriers;
  }

  bool runsNearlyAlways(const Block& block) const {
    const auto isPassedOnWayTo = [&](const Block* latch) { return cfg_.dominates(&block, latch); };
    const auto latches = cfg_.latches(loop_->header);
    constexpr size_t kMaxLatches = 8;
    if (latches.size() <= kMaxLatches && std::ranges::all_of(latches, isPassedOnWayTo)) return true;
    // Weights that are all alike say nothing.
    return block.weight >= kNearlyAlways * loop_->header->weight &&
           loop_->header->weight > preheader_->weight;
  }

  bool isInvariant(const Instr* value) const {
    return value->block == nullptr || status_.get(value) == Status::Invariant ||
           !cfg_.dominates(loop_->header, value->block);
  }

  bool canHoist(const Instr& instr, const Barriers& barriers, bool movesExits) const {
    if (!instr.has(Pure) && !instr.is(Op::Load) && !isGuard(instr)) return false;
    if (!std::ranges::all_of(instr.args, [&](const Instr* arg) { return isInvariant(arg); }))
      return false;
    if (instr.has(Exits)) return movesExits;
    if (instr.is(Op::Load)) {
      const Location location = locationOf(instr);
      return !isVolatile(instr) && (!barriers.forLoads || isAlwaysReadable(location)) &&
             !effects().mayWrite(location);
    }
    if (!instr.has(Traps)) return true;
    const Instr* divisor = instr.args[1];
    return !barriers.forDivisions ||
           (divisor->isConst() && divisor->imm != 0 && divisor->imm != -1);
  }

  // Every invariant guard goes, since what came after it was judged without it.
  bool isWorthHoisting(const Instr& instr) const {
    if (instr.has(Exits)) return true;
    if (instr.block->weight < preheader_->weight && !runsNearlyAlways(*instr.block)) return false;
    return !effects().hasHotPhpCall || isExpensive(instr);
  }

  void choose() {
    for (const Instr* instr : invariants_ | std::views::reverse) {
      if (status_.get(instr) != Status::Hoisted && !isWorthHoisting(*instr)) continue;
      status_[instr] = Status::Hoisted;
      for (const Instr* arg : instr->args) {
        if (status_.get(arg) == Status::Invariant) status_[arg] = Status::Hoisted;
      }
    }
  }

  void move() {
    for (Instr* instr : invariants_) {
      if (std::exchange(status_[instr], Status::Stays) != Status::Hoisted) continue;
      if (instr->state != nullptr) instr->state = preheader_->hoistExit;
      insertBeforeTerminator(*preheader_, instr);
    }
    for (Block* block : loop_->members) {
      std::erase_if(block->instrs, [&](const Instr* instr) { return instr->block != block; });
    }
  }

  const Cfg& cfg_;
  const LoopForest& forest_;
  const std::vector<LoopEffects> loopEffects_;
  const bool hoistsGuards_;
  InstrTable<Status> status_;
  std::vector<Barriers> barriersAtEnd_;
  const Loop* loop_ = nullptr;
  Block* preheader_ = nullptr;
  std::vector<Instr*> invariants_;
};

}  // namespace

bool hoistInvariants(Unit& unit, bool hoistsGuards) {
  const Cfg& cfg = unit.cfg();
  const LoopForest forest{unit, cfg};
  if (forest.loops().empty()) return false;
  Hoister hoister{unit, cfg, forest, hoistsGuards};
  for (const Loop& loop : forest.loops()) hoister.hoistFrom(loop);
  return true;
}

}  // namespace tusk::opt
