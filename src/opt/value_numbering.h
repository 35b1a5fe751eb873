#pragma once

#include <vector>

#include "ir/cfg.h"
#include "opt/loop_effects.h"
#include "opt/tables.h"

namespace tusk::opt {

// Whether keeping the result in a stack slot is cheaper than computing it again.
bool isExpensive(const ir::Instr& instr);

// Finds values that a dominating instruction has computed, or that a dominating guard or branch has
// shown to be constant, during a walk over the blocks in Cfg::order().
//
// Equal values share a leader, the first of them. Facts attach to the leader, so they hold even for
// a value that is computed again because a call has destroyed the registers.
class ValueNumbering {
 public:
  // When not `enabled`, this only applies replacements and simplifies.
  ValueNumbering(ir::Unit& unit, const ir::Cfg& cfg, const ir::LoopForest& forest,
                 std::span<const LoopEffects> loopEffects, bool enabled);

  void enter(ir::Block& block);
  // Updates an instruction of the current block and returns whether it is still needed. If so, the
  // caller appends it to `out`, or replaces or drops it.
  bool visit(ir::Instr* instr, std::pmr::vector<ir::Instr*>& out);
  void leave(ir::Block& block);

  void replace(const ir::Instr* value, ir::Instr* standIn) { values_[value].standIn = standIn; }
  ir::Instr* resolve(ir::Instr* value) const {
    while (ir::Instr* standIn = values_.get(value).standIn) value = standIn;
    return value;
  }
  // The best form of a value for a use here that reads only its low bytes.
  ir::Instr* refine(ir::Instr* value, int bytes);

 private:
  struct Value {
    ir::Instr* standIn = nullptr;
    ir::Instr* leader = nullptr;  // Null for a leader.
    ir::Instr* latest = nullptr;  // On a leader, its latest recomputation.
    uint32_t callsBefore = 0;
    bool hasHadFact = false;  // Spares most uses a look at the facts.
  };
  struct Fact {
    int64_t bits = 0;
    ir::Instr* source = nullptr;  // The guard or branch.
    uint8_t knownBytes = 0;
    bool isNonZero = false;
  };

  const ir::Instr* leaderOf(const ir::Instr* value) const;
  void learn(ir::Instr* source, bool isSet);
  void learnFact(const ir::Instr* value, const Fact& fact);
  ir::Instr* refineCondition(ir::Instr* condition);
  void refineOperands(ir::Instr& instr);
  ir::State* refineState(ir::State* state);

  bool areEqual(const ir::Instr& a, const ir::Instr& b) const;
  ir::Instr*& slotFor(const ir::Instr& instr);
  bool isAvailable(const ir::Instr* instr) const;
  ir::Instr* knownOpposite(const ir::Instr& comparison);
  ir::Instr* number(ir::Instr* instr);

  ir::Unit& unit_;
  const ir::Cfg& cfg_;
  const ir::LoopForest& forest_;
  std::span<const LoopEffects> loopEffects_;
  const bool enabled_;
  InstrTable<Value> values_;
  ScopedTable<Fact> facts_;
  std::vector<ir::Instr*> slots_;
  size_t freeSlots_ = 0;
  // The most PHP calls on any path from the entry. Two places with the same count, one of which
  // dominates the other, have no call between them.
  std::vector<uint32_t> callsAtEnd_;
  uint32_t calls_ = 0;
  ir::Block* block_ = nullptr;
  const ir::State* lastState_ = nullptr;
  ir::State* lastRefinedState_ = nullptr;
};

}  // namespace tusk::opt
