#pragma once

#include <span>
#include <vector>

#include "ir/cfg.h"
#include "ir/unit.h"
#include "opt/tables.h"

// The small changes to a unit that several passes make.
namespace tusk::opt {

// Values that stand for others everywhere, so that shared states can be changed in place.
class Replacements {
 public:
  explicit Replacements(const ir::Unit& unit) : standIns_{unit} {}

  void replace(const ir::Instr* value, ir::Instr* standIn) {
    standIns_[value] = standIn;
    isEmpty_ = false;
  }
  bool isEmpty() const { return isEmpty_; }
  ir::Instr* resolve(ir::Instr* value) const {
    while (ir::Instr* standIn = standIns_.get(value)) value = standIn;
    return value;
  }

  // For a single sweep in which each value is replaced before its uses are seen.
  void applyTo(ir::Instr& instr);
  void applyTo(ir::State* state);
  void applyTo(ir::Unit& unit);

 private:
  InstrTable<ir::Instr*> standIns_;
  const ir::State* lastState_ = nullptr;
  bool isEmpty_ = true;
};

// Calls `visit` with each value that a block's instructions and states use.
template <typename Visit>
void forEachUse(const ir::Block& block, Visit visit) {
  const ir::State* lastState = nullptr;
  for (const ir::Instr* instr : block.instrs) {
    for (ir::Instr* arg : instr->args) visit(arg);
    if (instr->state == nullptr || instr->state == lastState) continue;
    ir::forEachUse(*instr->state, visit);
    lastState = instr->state;
  }
  if (block.hoistExit != nullptr) ir::forEachUse(*block.hoistExit, visit);
}

inline ir::State* copyOf(ir::Unit& unit, const ir::State& state) {
  return unit.newState(state.stores, state.retains, state.token, state.fixedStores);
}

// The state with `map` applied to its values: a copy, unless that changes nothing.
template <typename Map>
ir::State* mapState(ir::Unit& unit, ir::State* state, Map map) {
  if (state == nullptr) return nullptr;
  bool changes = false;
  ir::forEachUse(*state, [&](ir::Instr* value) { changes |= map(value) != value; });
  if (!changes) return state;
  ir::State* copy = copyOf(unit, *state);
  ir::forEachUse(*copy, [&](ir::Instr*& value) { value = map(value); });
  return copy;
}

// Removes the parameters that `isUnwanted` accepts, and the operands that the jumps pass to them.
template <typename Predicate>
void removeParams(ir::Block& block, std::span<ir::Block* const> predecessors,
                  Predicate isUnwanted) {
  size_t kept = 0;
  for (size_t i = 0; i < block.params.size(); ++i) {
    if (isUnwanted(block.params[i])) continue;
    if (kept != i) {
      block.params[kept] = block.params[i];
      for (const ir::Block* predecessor : predecessors) {
        predecessor->terminator()->args[kept] = predecessor->terminator()->args[i];
      }
    }
    ++kept;
  }
  if (kept == block.params.size()) return;
  block.params.resize(kept);
  for (const ir::Block* predecessor : predecessors) {
    predecessor->terminator()->args = predecessor->terminator()->args.first(kept);
  }
}

// The Branch that alone leads to the block, or null.
inline ir::Instr* branchInto(const ir::Block& block, const ir::Cfg& cfg) {
  const auto predecessors = cfg.predecessors(&block);
  if (predecessors.size() != 1) return nullptr;
  ir::Instr* edge = predecessors.front()->terminator();
  return edge->is(ir::Op::Branch) ? edge : nullptr;
}

inline bool isGuard(const ir::Instr& instr) {
  return instr.is(ir::Op::Guard) || instr.is(ir::Op::GuardNot);
}

// Whether a load further on may be safe only because of this instruction.
inline bool protectsLoads(const ir::Instr& instr) {
  return (isGuard(instr) || instr.is(ir::Op::Branch) || instr.is(ir::Op::Switch) ||
          instr.is(ir::Op::SlowCall)) &&
         !instr.protectsNothing;
}

// A copy that is in no block, with operands of its own. Not for terminators.
ir::Instr* cloneOf(ir::Unit& unit, const ir::Instr& instr);

void insertBeforeTerminator(ir::Block& block, ir::Instr* instr);

// Makes `instrs` the block's instructions and empties it.
void setInstrs(ir::Block& block, std::pmr::vector<ir::Instr*>& instrs);

ir::Instr* newJump(ir::Unit& unit, ir::Block* target, std::span<ir::Instr* const> args);

// Simplifies a new instruction, appends what remains of it to `out`, and returns its value.
ir::Instr* emit(ir::Unit& unit, ir::Instr* instr, std::pmr::vector<ir::Instr*>& out);

// The same bits in another representation.
ir::Instr* emitBitCast(ir::Unit& unit, ir::Instr* value, ir::Rep rep,
                       std::pmr::vector<ir::Instr*>& out);

}  // namespace tusk::opt
