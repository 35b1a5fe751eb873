#include "backend/allocation_checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace tusk::backend {
namespace {

// The value that is sure to be in each register, and then in each slot.
using Contents = std::vector<Value>;

class AllocationChecker {
 public:
  explicit AllocationChecker(Function& f) : f_{f}, entries_(f.blocks.size()) {}

  // What is known only shrinks from round to round, so a failure in any round is real.
  void run() {
    entries_[0].assign(kRegisterCount + f_.slotCount, kNone);
    std::vector<bool> stale(f_.blocks.size());
    stale[0] = true;
    for (bool again = true; std::exchange(again, false);) {
      for (index_ = 0; index_ < f_.blocks.size(); ++index_) {
        if (!stale[index_]) continue;
        stale[index_] = false;
        const Block& block = f_.blocks[index_];
        simulate(block);
        for (BlockIndex successor : f_.successors(block)) {
          if (!mergeInto(entries_[successor])) continue;
          stale[successor] = true;
          again |= successor <= index_;
        }
      }
    }
  }

 private:
  void require(bool condition, Value value, const char* problem) const {
    if (condition) return;
    throw std::logic_error{
        fmt::format("register allocation: value {} in block {} {}", value, index_, problem)};
  }

  Value& at(Value value, Reg reg) {
    const ValueInfo& info = f_.values[value];
    if (reg == kInSlot) {
      require(info.spilled && info.slot < f_.slotCount, value, "has no slot");
      return contents_[kRegisterCount + info.slot];
    }
    require((setOf(reg) & f_.registersFor(info)) != 0, value,
            "is in a register that cannot hold it");
    return contents_[reg];
  }

  void read(Value value, Reg reg) {
    require(at(value, reg) == value, value, "is not where it is read from");
  }

  // Copies that an earlier iteration left behind are not the new value.
  void forget(Value value) {
    std::replace(contents_.begin(), contents_.begin() + kRegisterCount, value, kNone);
    if (f_.values[value].spilled && at(value, kInSlot) == value) at(value, kInSlot) = kNone;
  }

  void storeIfAtDefinition(const Operand& operand) {
    const Value value = operand.value();
    if (f_.values[value].storedAtDefinition) at(value, kInSlot) = value;
  }

  void simulate(const Block& block) {
    contents_ = entries_[index_];
    for (const Operand& param : f_.params(block)) storeIfAtDefinition(param);
    for (const Instruction& instruction : f_.body(block)) {
      if (instruction.op == Opcode::Jump) return simulateJump(block, instruction);
      for (const Move& move : instruction.moves.of(f_.moves)) {
        if (f_.isRedundant(move)) continue;
        read(move.value, move.from);
        at(move.value, move.to) = move.value;
      }
      simulate(instruction);
    }
  }

  void simulate(const Instruction& instruction) {
    readUses(instruction);
    RegisterSet lost = instruction.clobbers;
    if (instruction.op == Opcode::PreservingCall) lost = kCallerSaved & ~instruction.live;
    if (instruction.state != kNone) lost = kDoubleRegisters & ~instruction.live;
    forEachRegister(lost, [&](Reg reg) { contents_[reg] = kNone; });
    for (const Operand& result : f_.results(instruction)) {
      require(isRegister(result.reg), result.value(), "is defined outside a register");
      if (instruction.writesBeforeSlowPath()) checkEarlyResult(instruction, result);
      forget(result.value());
      at(result.value(), result.reg) = result.value();
      storeIfAtDefinition(result);
    }
  }

  void readUses(const Instruction& instruction) {
    for (const Operand& use : f_.uses(instruction)) {
      if (!use.isVariable()) continue;
      require(use.demand != Demand::Register || isRegister(use.reg), use.value(),
              "needs a register");
      read(use.value(), use.reg);
    }
  }

  void checkEarlyResult(const Instruction& instruction, const Operand& result) {
    const bool undoable =
        (instruction.op == Opcode::AddChecked || instruction.op == Opcode::SubChecked) &&
        f_.inputs(instruction)[0].reg == result.reg && f_.inputs(instruction)[1].reg != result.reg;
    for (const Operand& use : f_.uses(instruction)) {
      require(use.demand != Demand::Observed || use.reg != result.reg || undoable, use.value(),
              "is overwritten before the slow path reads it");
    }
  }

  void simulateJump(const Block& block, const Instruction& jump) {
    const std::span moves = jump.moves.of(f_.moves);
    const std::span params = f_.params(f_.blocks[f_.successors(block)[0]]);
    readUses(jump);
    for (const Move& move : moves) read(move.value, move.from);
    for (const Move& move : moves) {
      if (!f_.isRedundant(move)) at(move.value, move.to) = move.value;
    }
    for (const Operand& param : params) {
      forget(param.value());
      if (param.reg != kNowhere) at(param.value(), param.reg) = param.value();
    }
  }

  bool mergeInto(Contents& entry) const {
    if (entry.empty()) {
      entry = contents_;
      return true;
    }
    bool changed = false;
    for (size_t place = 0; place < entry.size(); ++place) {
      if (entry[place] == contents_[place] || entry[place] == kNone) continue;
      entry[place] = kNone;
      changed = true;
    }
    return changed;
  }

  Function& f_;
  std::vector<Contents> entries_;
  Contents contents_;
  BlockIndex index_ = 0;
};

}  // namespace

void checkAllocation(Function& function) { AllocationChecker{function}.run(); }

}  // namespace tusk::backend
