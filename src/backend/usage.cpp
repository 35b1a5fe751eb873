#include "backend/usage.h"

namespace tusk::backend {
namespace {

using ir::Op;

bool mayWriteMemory(const ir::Instr& instr) {
  return !instr.has(ir::Pure | ir::Exits | ir::Terminator) && !instr.is(Op::Load);
}

class UsageAnalysis {
 public:
  explicit UsageAnalysis(const ir::Unit& unit)
      : usage_(unit.instrIdLimit()), lastJumpTo_(unit.blockIdLimit(), -1) {}

  std::vector<Usage> run(std::span<const ir::Block* const> blocks) {
    for (const ir::Block* block : blocks) scan(*block);
    while (!pending_.empty()) {
      const ir::Instr& instr = *pending_.back();
      pending_.pop_back();
      useOperands(instr);
    }
    return std::move(usage_);
  }

 private:
  struct IncomingJump {
    const ir::Instr* jump;
    int previous;
  };
  struct ParamPlace {
    uint32_t block;
    uint32_t index;
  };

  void scan(const ir::Block& block) {
    ++epoch_;
    // A parameter has no epoch, so that field finds its place.
    for (uint32_t index = 0; index < block.params.size(); ++index) {
      usage_[block.params[index]->id].epoch = params_.size();
      params_.push_back({block.id, index});
    }
    for (const ir::Instr* instr : block.instrs) {
      usage_[instr->id].epoch = epoch_;
      if (instr->is(Op::Jump)) {
        int& last = lastJumpTo_[instr->targets[0]->id];
        jumps_.push_back({instr, last});
        last = static_cast<int>(jumps_.size()) - 1;
      } else if (hasEffect(*instr)) {
        if (mayWriteMemory(*instr)) ++epoch_;
        usage_[instr->id].live = true;
        useOperands(*instr);
      }
    }
  }

  void markLive(const ir::Instr& instr) {
    if (usage_[instr.id].live) return;
    usage_[instr.id].live = true;
    if (!instr.has(ir::Floating) && !hasEffect(instr)) pending_.push_back(&instr);
  }

  void use(const ir::Instr& instr) {
    ++usage_[instr.id].count;
    markLive(instr);
  }

  void observe(const ir::Instr* instr) {
    for (; !usage_[instr->id].observed; instr = instr->args[0]) {
      usage_[instr->id].observed = true;
      if (!isOffsetOfOperand(*instr)) return markLive(*instr);
    }
  }

  void useOperands(const ir::Instr& instr) {
    if (instr.is(Op::Param)) {
      const ParamPlace place = params_[usage_[instr.id].epoch];
      for (int at = lastJumpTo_[place.block]; at >= 0; at = jumps_[at].previous) {
        use(*jumps_[at].jump->args[place.index]);
      }
      return;
    }
    for (const ir::Instr* operand : instr.args) use(*operand);
    if (instr.is(Op::Load) || instr.is(Op::Store)) ++usage_[instr.args[0]->id].asAddress;
    if (instr.is(Op::BitsToDouble)) ++usage_[instr.args[0]->id].asDouble;
    if (instr.state != nullptr && instr.state != lastState_) {
      lastState_ = instr.state;
      ir::forEachUse(*instr.state, [&](const ir::Instr* value) { observe(value); });
    }
  }

  std::vector<Usage> usage_;
  std::vector<int> lastJumpTo_;
  std::vector<IncomingJump> jumps_;
  std::vector<ParamPlace> params_;
  std::vector<const ir::Instr*> pending_;
  const ir::State* lastState_ = nullptr;
  uint32_t epoch_ = 0;
};

}  // namespace

bool hasEffect(const ir::Instr& instr) {
  switch (instr.op) {
    case Op::Load:
      return (instr.reads & ir::alias::Volatile) != 0;
    case Op::Retain:
    case Op::ReleaseString:
    case Op::Release:
    case Op::CheckRoot:
      return !instr.args[1]->isConst() || (instr.args[1]->imm & ir::kCountedTagBit) != 0;
    case Op::Virtual:
      return false;
    case Op::Guard:
      return !instr.args[0]->isConst() || instr.args[0]->imm == 0;
    case Op::GuardNot:
      return !instr.args[0]->isConst(0);
    default:
      return !instr.has(ir::Pure) || instr.has(ir::Exits);
  }
}

bool isOffsetOfOperand(const ir::Instr& instr) {
  return instr.is(Op::DoubleToBits) || instr.is(Op::BitsToDouble) ||
         ((instr.is(Op::Add) || instr.is(Op::Sub)) && instr.args[1]->isConst());
}

std::vector<Usage> analyzeUsage(const ir::Unit& unit, std::span<const ir::Block* const> blocks) {
  return UsageAnalysis{unit}.run(blocks);
}

}  // namespace tusk::backend
