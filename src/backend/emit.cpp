#include "backend/emit.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "backend/emit_rules.h"

namespace tusk::backend {
namespace {

class FunctionEmitter {
 public:
  FunctionEmitter(Function& f, const Target& target, const Placement& placement, const Stubs& stubs)
      : f_{f},
        placement_{placement},
        e_{f, target, stubs, placement.data.data()},
        standIn_(f.blocks.size()),
        aligned_(f.loops.size()) {
    labels_.reserve(f.blocks.size());
    for (size_t count = f.blocks.size(); count > 0; --count) labels_.push_back(e_.as.newLabel());
  }

  MachineCode run() {
    skipEmptyBlocks();
    emitArea(false);
    e_.as.startColdArea();
    lastOrigin_.reset();
    emitArea(true);
    for (const SlowPath& path : e_.slowPaths) {
      markOrigin(path.instruction->origin);
      emitSlowPath(e_, path);
    }
    return link();
  }

 private:
  struct Mark {
    CodeLabel label;
    uint32_t origin;
  };
  struct JumpTable {
    const uint8_t* address;
    const Block* block;
  };

  void addEdgeTransfers(const Block& block) {
    const Instruction& jump = f_.terminator(block);
    for (const Move& move : jump.moves.of(f_.moves)) {
      if (f_.isRedundant(move)) continue;
      e_.addTransfer(e_.locationOf(move.value, move.to), e_.locationOf(move.value, move.from));
    }
    const std::span params = f_.params(f_.blocks[f_.successors(block)[0]]);
    for (size_t index = 0; index < params.size(); ++index) {
      const Operand& param = params[index];
      if (param.reg == kNowhere) continue;
      e_.addTransfer(e_.locationOf(param.value(), param.reg), f_.inputs(jump)[index]);
    }
  }

  bool isStoredAtDefinition(const Operand& result) const {
    return f_.values[result.value()].storedAtDefinition;
  }

  bool consistsOf(BlockIndex index, Opcode op) {
    const Block& block = f_.blocks[index];
    return index != 0 && block.instructions.count == 1 && f_.terminator(block).op == op &&
           std::ranges::none_of(f_.params(block),
                                [&](const Operand& param) { return isStoredAtDefinition(param); });
  }

  BlockIndex finalTarget(BlockIndex index) {
    while (standIn_[index] != index) index = standIn_[index] = standIn_[standIn_[index]];
    return index;
  }

  void skipEmptyBlocks() {
    std::iota(standIn_.begin(), standIn_.end(), 0);
    for (BlockIndex index = 0; index < f_.blocks.size(); ++index) {
      if (!consistsOf(index, Opcode::Jump)) continue;
      addEdgeTransfers(f_.blocks[index]);
      // An empty endless loop finds itself, and stays.
      if (!e_.hasTransfers()) standIn_[index] = finalTarget(f_.successors(f_.blocks[index])[0]);
      e_.discardTransfers();
    }
  }

  void emitArea(bool cold) {
    order_.clear();
    for (BlockIndex index : f_.layout) {
      const Block& block = f_.blocks[index];
      if (block.cold != cold || standIn_[index] != index) continue;
      if (consistsOf(index, Opcode::Exit)) {
        e_.slowPaths.push_back({&f_.terminator(block), labels_[index]});
      } else {
        order_.push_back(index);
      }
    }
    for (size_t at = 0; at < order_.size(); ++at) {
      next_ = at + 1 < order_.size() ? order_[at + 1] : kNone;
      emitBlock(order_[at]);
    }
  }

  void markOrigin(uint32_t origin) {
    if (origin == lastOrigin_) return;
    lastOrigin_ = origin;
    marks_.push_back({e_.as.markHere(), origin});
  }

  void storeIfAtDefinition(std::span<const Operand> results) {
    for (const Operand& result : results) {
      if (isStoredAtDefinition(result)) e_.move(e_.locationOf(result.value(), kInSlot), result.reg);
    }
  }

  void emitBlock(BlockIndex index) {
    const Block& block = f_.blocks[index];
    if (!block.cold && block.loop != kNone && f_.loops[block.loop].innermost &&
        !aligned_[block.loop]) {
      aligned_[block.loop] = true;
      e_.as.alignLoop();
    }
    e_.as.bind(labels_[index]);
    markOrigin(f_.body(block)[0].origin);
    if (index == 0) e_.enterFrame();
    storeIfAtDefinition(f_.params(block));
    for (const Instruction& instruction : f_.body(block)) {
      markOrigin(instruction.origin);
      e_.current = &instruction;
      if (instruction.op != Opcode::Jump) emitMoves(instruction);
      emitInstruction(block, instruction);
      storeIfAtDefinition(f_.results(instruction));
    }
  }

  void emitMoves(const Instruction& instruction) {
    for (const Move& move : instruction.moves.of(f_.moves)) {
      if (f_.isRedundant(move)) continue;
      e_.move(e_.locationOf(move.value, move.to), e_.locationOf(move.value, move.from));
    }
  }

  void emitInstruction(const Block& block, const Instruction& instruction) {
    switch (instruction.op) {
      case Opcode::Move:
      case Opcode::Load:
        return emitLoad(e_, instruction);
      case Opcode::Store:
        return emitStore(e_, instruction);
      case Opcode::Lea:
      case Opcode::Add:
      case Opcode::Sub:
      case Opcode::And:
      case Opcode::Or:
      case Opcode::Xor:
      case Opcode::Mul:
      case Opcode::AddChecked:
      case Opcode::SubChecked:
      case Opcode::MulChecked:
        return emitArithmetic(e_, instruction);
      case Opcode::MulHigh:
      case Opcode::Div:
      case Opcode::Mod:
        return emitDivision(e_, instruction);
      case Opcode::Shl:
      case Opcode::Shr:
      case Opcode::Sar:
        return emitShift(e_, instruction);
      case Opcode::FAdd:
      case Opcode::FSub:
      case Opcode::FMul:
      case Opcode::FDiv:
        return emitDoubleArithmetic(e_, instruction);
      case Opcode::FSqrt:
      case Opcode::FAbs:
      case Opcode::IntToDouble:
      case Opcode::DoubleToInt:
        return emitDoubleUnary(e_, instruction);
      case Opcode::SetIf:
        return emitSetIf(e_, instruction);
      case Opcode::Select:
        return emitSelect(e_, instruction);
      case Opcode::ExitIf:
        return emitJumpIf(e_, instruction, true, deferExit(e_));
      case Opcode::Retain:
      case Opcode::ReleaseString:
      case Opcode::Release:
      case Opcode::CheckRoot:
        return emitRefcount(e_, instruction);
      case Opcode::Call:
        return emitCall(e_, instruction);
      case Opcode::PreservingCall:
        return emitPreservingCall(e_, instruction);
      case Opcode::CallPhp:
        return emitCallPhp(e_, instruction);
      case Opcode::SlowCall:
        return emitSlowCall(e_, instruction);
      case Opcode::Resolve:
        return emitResolve(e_, instruction);
      case Opcode::Exit:
        return block.cold ? emitExit(e_, instruction) : e_.as.jump(deferExit(e_));
      case Opcode::Jump:
        addEdgeTransfers(block);
        e_.emitTransfers();
        return goTo(finalTarget(f_.successors(block)[0]));
      case Opcode::Branch:
        return emitBranch(block, instruction);
      case Opcode::Switch:
        return emitSwitch(block, f_.inputs(instruction)[0].reg);
      case Opcode::Return:
        return emitReturn(e_, instruction);
      case Opcode::TailJump:
        return emitTailJump(e_, instruction);
    }
  }

  void goTo(BlockIndex target) {
    if (target != next_) e_.as.jump(labels_[target]);
  }

  void emitBranch(const Block& block, const Instruction& branch) {
    const std::span successors = f_.successors(block);
    const BlockIndex targets[] = {finalTarget(successors[0]), finalTarget(successors[1])};
    // If neither target comes next, the likelier one gets the first of the two jumps.
    const auto likelihood = [&](int side) {
      const Block& successor = f_.blocks[successors[side]];
      return successor.cold ? -1 : successor.weight;
    };
    const int taken = targets[0] == next_ || (targets[1] != next_ && likelihood(1) > likelihood(0));
    emitJumpIf(e_, branch, taken == 0, labels_[targets[taken]]);
    goTo(targets[1 - taken]);
  }

  void emitSwitch(const Block& block, Reg index) {
    const uint8_t* table = e_.data.reserveWords(block.successors.count);
    tables_.push_back({table, &block});
    emitTableJump(e_, table, index);
  }

  MachineCode link() {
    CodeAreas areas = e_.as.link(placement_.hot.data(), placement_.cold.data());
    for (auto [address, block] : tables_) {
      for (BlockIndex successor : f_.successors(*block)) {
        const uint8_t* target = e_.as.addressOf(labels_[finalTarget(successor)]);
        e_.data.setWord(address, reinterpret_cast<uint64_t>(target));
        address += sizeof target;
      }
    }
    MachineCode code;
    code.hot = std::move(areas.hot);
    code.cold = std::move(areas.cold);
    code.data = e_.data.takeBytes();
    code.entry = e_.as.addressOf(labels_[0]);
    code.frameBytes = e_.frameBytes();
    code.origins.reserve(marks_.size());
    for (const Mark& mark : marks_) {
      const uint8_t* address = e_.as.addressOf(mark.label);
      if (!code.origins.empty() && code.origins.back().address == address) code.origins.pop_back();
      code.origins.push_back({address, mark.origin});
    }
    return code;
  }

  Function& f_;
  const Placement& placement_;
  Emitter e_;
  std::vector<CodeLabel> labels_;
  std::vector<BlockIndex> standIn_;  // For an empty block, one that it leads to.
  std::vector<bool> aligned_;        // By loop.
  std::vector<BlockIndex> order_;
  BlockIndex next_ = kNone;
  std::vector<Mark> marks_;
  std::optional<uint32_t> lastOrigin_;
  std::vector<JumpTable> tables_;
};

}  // namespace

MachineCode emitCode(Function& function, const Target& target, const Placement& placement,
                     const Stubs& stubs) {
  return FunctionEmitter{function, target, placement, stubs}.run();
}

}  // namespace tusk::backend
