#include "opt/merge_blocks.h"

#include <algorithm>
#include <ranges>

namespace tusk::opt {
namespace {

using namespace ir;

Block* jumpTargetOf(const Block& block) {
  return block.terminator()->is(Op::Jump) ? block.successors().front() : nullptr;
}

// An absorbed block is left without instructions.
void absorbSuccessors(Block& block, const Cfg& cfg) {
  while (Block* next = jumpTargetOf(block)) {
    if (cfg.predecessors(next).size() != 1 || !next->params.empty()) return;
    const bool isBareEdge = block.instrs.size() == 1 && cfg.indexOf(&block) != 0;
    block.cold |= isBareEdge && next->cold;
    block.hoistExit = next->hoistExit;
    block.instrs.pop_back();
    for (Instr* instr : next->instrs) instr->block = &block;
    block.instrs.insert(block.instrs.end(), next->instrs.begin(), next->instrs.end());
    next->instrs.clear();
  }
}

bool isPlainJoin(const Block* block, const Cfg& cfg) {
  return block != nullptr && cfg.predecessors(block).size() > 1 && !cfg.isLoopHeader(block);
}

// A join that leads straight to another dominates nothing, so only its jump uses its parameters.
bool bypassEmptyJoin(Unit& unit, Block& block, const Cfg& cfg) {
  const Block* join = jumpTargetOf(block);
  if (!isPlainJoin(join, cfg) || join->instrs.size() != 1 || (join->cold && !block.cold) ||
      !isPlainJoin(jumpTargetOf(*join), cfg)) {
    return false;
  }
  Instr& jump = *block.terminator();
  const std::span<Instr*> args = unit.copy<Instr*>(join->terminator()->args);
  for (Instr*& arg : args) {
    if (arg->block == join)
      arg = jump.args[std::ranges::find(join->params, arg) - join->params.begin()];
  }
  jump.args = args;
  jump.targets[0] = jumpTargetOf(*join);
  return true;
}

}  // namespace

void mergeBlocks(Unit& unit, const Cfg& cfg) {
  unit.blocks.clear();
  for (Block* block : cfg.reversePostOrder()) {
    if (block->instrs.empty()) continue;
    absorbSuccessors(*block, cfg);
    unit.blocks.push_back(block);
  }
  bool bypassed = false;
  for (Block* block : unit.blocks | std::views::reverse) {
    bypassed |= bypassEmptyJoin(unit, *block, cfg);
  }
  if (bypassed) removeUnreachableBlocks(unit);
}

}  // namespace tusk::opt
