#include <algorithm>
#include <array>

#include "ir/cfg.h"
#include "opt/edit.h"
#include "opt/join_copier.h"
#include "opt/passes.h"

// Where a jump passes constants that decide the branch of a small join, the jump's block gets a
// copy of the join and goes straight to the branch's target. That target becomes a join itself,
// with a parameter for each of the old join's values that it or the blocks under it use. A join
// whose values are used after its two sides have met again is left alone.
namespace tusk::opt {
namespace {

using namespace ir;

constexpr size_t kMaxJoinInstrs = 10;
constexpr int kMaxCopiedEffects = 3;

struct Side {
  Block* target = nullptr;
  std::vector<Block*> shortcuts;  // The predecessors that always end up here.
  std::vector<Instr*> carried;    // The join's values, one for each parameter of the target.
};

struct Candidate {
  Block* join;
  std::array<Side, 2> sides;
  bool escapes = false;
};

bool isCheapToCopy(const Block& join) {
  if (join.instrs.size() > kMaxJoinInstrs) return false;
  int effects = 0;
  for (const Instr* instr : join.instrs) {
    if (instr->isCall() || instr->is(Op::SlowCall)) return false;
    effects += !instr->has(Pure | Terminator);
  }
  return effects <= kMaxCopiedEffects;
}

class Threader {
 public:
  explicit Threader(Unit& unit)
      : unit_{unit}, cfg_{unit.cfg()}, candidateOf_(unit.blockIdLimit()) {}

  bool run() {
    for (Block* block : cfg_.order()) consider(*block);
    if (candidates_.empty()) return false;
    for (Candidate& candidate : candidates_) candidateOf_[candidate.join->id] = &candidate;
    std::vector<Block*> users;
    for (Block* block : cfg_.order()) {
      if (noteUses(*block)) users.push_back(block);
    }
    for (Block* block : users) renameUses(*block);
    bool changed = false;
    for (const Candidate& candidate : candidates_) {
      if (candidate.escapes) continue;
      for (int side : {0, 1}) redirect(*candidate.join, side, candidate.sides[side]);
      changed = true;
    }
    if (changed) removeUnreachableBlocks(unit_);
    return changed;
  }

 private:
  void consider(Block& join) {
    const Instr& branch = *join.terminator();
    if (join.params.empty() || !branch.is(Op::Branch) || cfg_.isLoopHeader(&join) ||
        !isCheapToCopy(join)) {
      return;
    }
    Candidate candidate{&join, {}};
    for (Block* predecessor : cfg_.predecessors(&join)) {
      if (const auto condition = constantAfter(*predecessor->terminator(), branch.args[0])) {
        candidate.sides[*condition == 0].shortcuts.push_back(predecessor);
      }
    }
    if (candidate.sides[0].shortcuts.empty() && candidate.sides[1].shortcuts.empty()) return;
    for (int side : {0, 1}) candidate.sides[side].target = branch.targets[side];
    candidates_.push_back(std::move(candidate));
  }

  // The candidate that defines a value, if that is not the user's own block.
  Candidate* definerOf(const Instr* value, const Block& user) const {
    return value->block == nullptr || value->block == &user ? nullptr
                                                            : candidateOf_[value->block->id];
  }

  Side* sideOf(Candidate& candidate, const Block& user) const {
    for (Side& side : candidate.sides) {
      if (cfg_.dominates(side.target, &user)) return &side;
    }
    return nullptr;
  }

  // Returns whether the block uses a value of some candidate.
  bool noteUses(const Block& block) {
    bool usesAny = false;
    forEachUse(block, [&](const Instr* value) {
      if (Candidate* candidate = definerOf(value, block)) {
        candidate->escapes |= sideOf(*candidate, block) == nullptr;
        usesAny = true;
      }
    });
    return usesAny;
  }

  void renameUses(Block& block) {
    const auto rename = [&](Instr* value) {
      Candidate* candidate = definerOf(value, block);
      if (candidate == nullptr || candidate->escapes) return value;
      Side& side = *sideOf(*candidate, block);
      return side.shortcuts.empty() ? value : paramFor(side, value);
    };
    for (Instr* instr : block.instrs) {
      for (Instr*& arg : instr->args) arg = rename(arg);
      instr->state = mapState(unit_, instr->state, rename);
    }
    block.hoistExit = mapState(unit_, block.hoistExit, rename);
  }

  Instr* paramFor(Side& side, Instr* value) {
    const auto found = std::ranges::find(side.carried, value);
    if (found != side.carried.end()) return side.target->params[found - side.carried.begin()];
    side.carried.push_back(value);
    return unit_.newParam(*side.target, value->rep);
  }

  void redirect(Block& join, int index, const Side& side) {
    if (side.shortcuts.empty()) return;
    Instr& branch = *join.terminator();
    // The choice of predecessor now does the branch's work.
    cfg_.immediateDominator(&join)->terminator()->protectsNothing &= branch.protectsNothing;

    Block& edge = *unit_.newBlock();
    edge.cold = side.target->cold;
    edge.weight = side.target->weight;
    edge.instrs.push_back(newJump(unit_, side.target, side.carried));
    edge.terminator()->block = &edge;
    edge.terminator()->origin = branch.origin;
    branch.targets[index] = &edge;

    for (Block* predecessor : side.shortcuts) {
      JoinCopier copier{unit_, *predecessor};
      copier.copy(std::span{join.instrs}.first(join.instrs.size() - 1));
      const std::span<Instr*> args = unit_.copy<Instr*>(side.carried);
      for (Instr*& arg : args) arg = copier.valueOf(arg);
      predecessor->terminator()->args = args;
      predecessor->terminator()->targets[0] = side.target;
      edge.weight = std::max(edge.weight - predecessor->weight, 0.0);
      join.weight = std::max(join.weight - predecessor->weight, 0.0);
    }
  }

  Unit& unit_;
  const Cfg& cfg_;
  std::vector<Candidate> candidates_;
  std::vector<Candidate*> candidateOf_;
};

}  // namespace

bool threadJumps(Unit& unit) { return Threader{unit}.run(); }

}  // namespace tusk::opt
