#include <algorithm>

#include "ir/cfg.h"
#include "opt/edit.h"
#include "opt/join_copier.h"
#include "opt/passes.h"

// Moves a guard at the top of a join into the predecessors, if the constants that the hot ones
// pass decide it. It then vanishes, becomes an exit, or costs only a cold block anything.
namespace tusk::opt {
namespace {

using namespace ir;

constexpr size_t kMaxCopiedInstrs = 8;

bool isDecidedOnHotEdges(const Instr& guard, std::span<Block* const> predecessors) {
  bool decidedAny = false;
  for (const Block* predecessor : predecessors) {
    const bool decided = constantAfter(*predecessor->terminator(), guard.args[0]).has_value();
    if (!decided && !predecessor->cold) return false;
    decidedAny |= decided;
  }
  return decidedAny;
}

bool splitGuardsOf(Unit& unit, Block& join, std::span<Block* const> predecessors) {
  size_t count = 0;
  for (size_t i = 0; i < kMaxCopiedInstrs; ++i) {
    const Instr& instr = *join.instrs[i];
    if (isGuard(instr) && isDecidedOnHotEdges(instr, predecessors)) {
      count = i + 1;
    } else if (!instr.has(Pure) || instr.has(Exits)) {
      break;
    }
  }
  if (count == 0) return false;
  for (Block* predecessor : predecessors) {
    JoinCopier{unit, *predecessor}.copy(std::span{join.instrs}.first(count));
  }
  const auto end = join.instrs.begin() + static_cast<ptrdiff_t>(count);
  join.instrs.erase(
      std::remove_if(join.instrs.begin(), end, [](const Instr* instr) { return isGuard(*instr); }),
      end);
  return true;
}

}  // namespace

bool splitGuards(Unit& unit) {
  const Cfg& cfg = unit.cfg();
  bool changed = false;
  for (Block* block : cfg.order()) {
    if (block->params.empty() || cfg.isLoopHeader(block)) continue;
    if (!splitGuardsOf(unit, *block, cfg.predecessors(block))) continue;
    // The choice of predecessor now does the guard's work.
    cfg.immediateDominator(block)->terminator()->protectsNothing = false;
    changed = true;
  }
  return changed;
}

}  // namespace tusk::opt
