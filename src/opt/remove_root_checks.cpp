#include <algorithm>

#include "ir/cfg.h"
#include "ir/effects.h"
#include "opt/loop_effects.h"
#include "opt/passes.h"

// A value that has been offered to the cycle collector stays among its roots until PHP code runs,
// so offering it again does nothing.
namespace tusk::opt {
namespace {

using namespace ir;

constexpr size_t kMaxChecked = 16;

struct Checked {
  const Instr* payload;
  const Instr* tag;
  RootCheck kind;

  bool operator==(const Checked&) const = default;
};

using CheckedList = std::vector<Checked>;

bool contains(const CheckedList& list, const Checked& checked) {
  return std::ranges::find(list, checked) != list.end();
}

// What is offered for a reference is its content, which a store can change.
void forgetReferences(CheckedList& list, AliasSet writes) {
  if ((writes & alias::Reference) == 0) return;
  std::erase_if(list,
                [](const Checked& checked) { return checked.kind == RootCheck::ThroughReference; });
}

void enterLoop(CheckedList& list, const LoopEffects& effects) {
  if (effects.mayRunPhp) list.clear();
  forgetReferences(list, effects.writes);
  for (const Instr* store : effects.stores) forgetReferences(list, store->writes);
}

// Returns whether the instruction is still needed.
bool visit(CheckedList& list, const Instr& instr) {
  if (!instr.is(Op::CheckRoot)) {
    const Effects effects = effectsOf(instr);
    if (effects.mayRunPhp) list.clear();
    forgetReferences(list, effects.writes);
    if (!instr.is(Op::Release) || static_cast<RootCheck>(instr.imm) == RootCheck::None) return true;
  }
  const Checked checked{instr.args[0], instr.args[1], static_cast<RootCheck>(instr.imm)};
  if (contains(list, checked)) return false;
  if (list.size() == kMaxChecked) list.erase(list.begin());
  list.push_back(checked);
  return true;
}

bool hasRootChecks(const Unit& unit) {
  return std::ranges::any_of(unit.blocks, [](const Block* block) {
    return std::ranges::find(block->instrs, Op::CheckRoot, &Instr::op) != block->instrs.end();
  });
}

}  // namespace

void removeRootChecks(Unit& unit) {
  if (!hasRootChecks(unit)) return;
  const Cfg cfg{unit};
  const LoopForest forest{unit, cfg};
  const std::vector<LoopEffects> loopEffects = effectsOfLoops(forest);
  std::vector<CheckedList> atEnd(unit.blockIdLimit());
  for (Block* block : cfg.order()) {
    CheckedList& list = atEnd[block->id];
    const auto predecessors = cfg.forwardPredecessors(block);
    if (!predecessors.empty()) list = atEnd[predecessors[0]->id];
    for (const Block* other : predecessors) {
      std::erase_if(list,
                    [&](const Checked& checked) { return !contains(atEnd[other->id], checked); });
    }
    if (cfg.isLoopHeader(block)) enterLoop(list, loopEffects[forest.loopOf(block)->index]);
    for (Instr*& instr : block->instrs) {
      if (!visit(list, *instr)) instr = nullptr;
    }
    std::erase(block->instrs, nullptr);
  }
}

}  // namespace tusk::opt
