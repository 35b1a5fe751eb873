#include "ir/cfg.h"
#include "ir/effects.h"
#include "opt/edit.h"
#include "opt/passes.h"

// Keeps what has an effect and what that uses. A jump's operand is a use only if its parameter is
// live, so values that only feed each other around a loop go too.
namespace tusk::opt {
namespace {

using namespace ir;

class Liveness {
 public:
  Liveness(const Unit& unit, const Cfg& cfg)
      : cfg_{cfg}, isLive_(unit.instrIdLimit()), paramIndices_{unit} {
    for (const Block* block : cfg.order()) markRoots(*block);
    while (!work_.empty()) {
      const Instr* instr = work_.back();
      work_.pop_back();
      markInputs(*instr);
    }
  }

  bool isLive(const Instr* instr) const { return isLive_[instr->id]; }

 private:
  void mark(const Instr* value) {
    if (isLive_[value->id]) return;
    isLive_[value->id] = true;
    work_.push_back(value);
  }

  void markState(State* state) {
    if (state == nullptr || state == lastState_) return;
    ir::forEachUse(*state, [&](const Instr* value) { mark(value); });
    lastState_ = state;
  }

  void markRoots(const Block& block) {
    uint32_t index = 0;
    for (const Instr* param : block.params) paramIndices_[param] = index++;
    for (const Instr* instr : block.instrs) {
      if (!hasSideEffects(*instr)) continue;
      isLive_[instr->id] = true;
      if (!instr->is(Op::Jump)) markInputs(*instr);
      markState(instr->state);
    }
    markState(block.hoistExit);
  }

  void markInputs(const Instr& instr) {
    for (const Instr* arg : instr.args) mark(arg);
    if (!instr.is(Op::Param)) return;
    for (const Block* predecessor : cfg_.predecessors(instr.block)) {
      mark(predecessor->terminator()->args[paramIndices_.get(&instr)]);
    }
  }

  const Cfg& cfg_;
  std::vector<uint8_t> isLive_;
  InstrTable<uint32_t> paramIndices_;
  std::vector<const Instr*> work_;
  const State* lastState_ = nullptr;
};

}  // namespace

void removeDeadCode(Unit& unit) {
  const Cfg& cfg = unit.cfg();
  const Liveness liveness{unit, cfg};
  const auto isDead = [&](const Instr* instr) { return !liveness.isLive(instr); };
  for (Block* block : cfg.order()) {
    removeParams(*block, cfg.predecessors(block), isDead);
    std::erase_if(block->instrs, isDead);
  }
}

}  // namespace tusk::opt
