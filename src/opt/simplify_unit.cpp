
#include "ir/cfg.h"
#include "ir/simplify.h"
#include "opt/edit.h"
#include "opt/merge_blocks.h"
#include "opt/passes.h"

namespace tusk::opt {
namespace {

using namespace ir;

// One sweep over the blocks that can still be reached once constant conditions are decided.
class Sweep {
 public:
  Sweep(Unit& unit, const Cfg& cfg)
      : unit_{unit}, cfg_{cfg}, replacements_{unit}, isLive_(unit.blockIdLimit()) {}

  // A parameter of a loop can become redundant only after those of the joins inside it.
  bool dropRedundantParams() {
    bool droppedAny = false;
    for (bool dropped = true; dropped; droppedAny |= dropped) {
      dropped = false;
      for (Block* block : cfg_.order()) {
        dropped |= dropRedundantParams(*block, cfg_.predecessors(block));
      }
    }
    return droppedAny;
  }

  void simplifyBlocks() {
    isLive_[unit_.entry()->id] = true;
    for (Block* block : cfg_.order()) {
      if (!isLive_[block->id]) continue;
      if (!block->params.empty() && !cfg_.isLoopHeader(block)) {
        dropRedundantParams(*block, livePredecessors(*block));
      }
      simplifyBlock(*block);
      for (const Block* next : block->successors()) isLive_[next->id] = true;
    }
  }

  bool removedEdges() const { return removedEdges_; }

 private:
  std::span<Block* const> livePredecessors(const Block& block) {
    predecessors_.clear();
    for (Block* predecessor : cfg_.predecessors(&block)) {
      if (isLive_[predecessor->id] && predecessor->terminator()->is(Op::Jump)) {
        predecessors_.push_back(predecessor);
      }
    }
    return predecessors_;
  }

  bool dropRedundantParams(Block& block, std::span<Block* const> predecessors) {
    bool found = false;
    for (size_t i = 0; i < block.params.size(); ++i) {
      if (Instr* value = onlyInput(block.params[i], i, predecessors)) {
        replacements_.replace(block.params[i], value);
        found = true;
      }
    }
    if (found) {
      removeParams(block, predecessors,
                   [&](Instr* param) { return replacements_.resolve(param) != param; });
    }
    return found;
  }

  Instr* onlyInput(const Instr* param, size_t index, std::span<Block* const> predecessors) const {
    Instr* only = nullptr;
    for (const Block* predecessor : predecessors) {
      Instr* input = replacements_.resolve(predecessor->terminator()->args[index]);
      if (input == param || input == only) continue;
      if (only != nullptr) return nullptr;
      only = input;
    }
    return only;
  }

  void simplifyBlock(Block& block) {
    for (Instr* instr : block.instrs) {
      replacements_.applyTo(*instr);
      Instr* value = simplify(unit_, instr, out_);
      if (value == instr) {
        out_.push_back(decideControl(instr));
        if (out_.back()->has(Terminator)) break;
      } else if (value != nullptr) {
        replacements_.replace(instr, value);
      }
    }
    setInstrs(block, out_);
    if (!block.terminator()->is(Op::Jump)) block.hoistExit = nullptr;
    replacements_.applyTo(block.hoistExit);
  }

  Instr* decideControl(Instr* instr) {
    if (instr->args.size() != 1 || !instr->args[0]->isConst()) return instr;
    const auto operand = static_cast<uint64_t>(instr->args[0]->imm);
    if (isGuard(*instr)) {
      instr->op = Op::Exit;
    } else if (instr->is(Op::Branch) ||
               (instr->is(Op::Switch) && operand < instr->targets.size())) {
      instr->targets = instr->targets.subspan(instr->is(Op::Branch) ? operand == 0 : operand, 1);
      instr->op = Op::Jump;
    } else {
      return instr;
    }
    instr->args = {};
    instr->protectsNothing = false;
    removedEdges_ = true;
    return instr;
  }

  Unit& unit_;
  const Cfg& cfg_;
  Replacements replacements_;
  std::vector<uint8_t> isLive_;
  std::vector<Block*> predecessors_;
  std::pmr::vector<Instr*> out_;
  bool removedEdges_ = false;
};

}  // namespace

void simplifyUnit(Unit& unit) {
  // Another sweep pays only when a lost back edge has made a loop's parameter redundant.
  constexpr int kMaxSweeps = 3;
  for (int count = 0; count < kMaxSweeps; ++count) {
    Sweep sweep{unit, unit.cfg()};
    if (!sweep.dropRedundantParams() && count > 0) break;
    sweep.simplifyBlocks();
    if (!sweep.removedEdges()) break;
  }
  mergeBlocks(unit, unit.cfg());
}

}  // namespace tusk::opt
