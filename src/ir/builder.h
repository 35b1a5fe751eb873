#pragma once

#include <array>
#include <initializer_list>
#include <vector>

#include "ir/unit.h"

namespace tusk::ir {

// Probabilities for branches that the profile says nothing about.
inline constexpr double kLikely = 0.9;
inline constexpr double kAlmostAlways = 0.999;
inline constexpr double kAlmostNever = 1 - kAlmostAlways;

// Appends instructions to a block, simplifying and value-numbering them on the way. After a
// terminator there is no current block, and whatever is emitted then is dropped.
class Builder {
 public:
  // Where several paths meet, each bringing the same number of values.
  struct Label {
    Block* block = nullptr;
  };

  explicit Builder(Unit& unit);

  Unit& unit() const { return unit_; }
  Block* block() const { return block_; }
  bool reachable() const { return block_ != nullptr; }
  void setBlock(Block* block) { block_ = block; }
  void setOrigin(uint32_t origin) { origin_ = origin; }

  Instr* constant(int64_t value) const { return unit_.constant(value); }
  Instr* pointer(const void* address) const { return constant(reinterpret_cast<int64_t>(address)); }

  Instr* emit(Instr* instr);
  // For an instruction that the caller will still change.
  Instr* emitVerbatim(Instr* instr);
  Instr* emit(Op op, std::initializer_list<Instr*> args, State* state = nullptr);
  Instr* emit(Op op, Instr* lhs, int64_t rhs) { return emit(op, {lhs, constant(rhs)}); }

  Instr* add(Instr* lhs, int64_t rhs) { return emit(Op::Add, lhs, rhs); }
  Instr* indexed(Instr* base, Instr* index, int shift);
  Instr* compare(Cond cond, Instr* lhs, Instr* rhs, Width width = Width::Bits64);
  Instr* compare(Cond cond, Instr* lhs, int64_t rhs, Width width = Width::Bits64) {
    return compare(cond, lhs, constant(rhs), width);
  }
  Instr* compareDoubles(Cond cond, Instr* lhs, Instr* rhs);
  Instr* isZero(Instr* value) { return compare(Cond::Eq, value, int64_t{0}); }
  Instr* isNotZero(Instr* value) { return compare(Cond::Ne, value, int64_t{0}); }

  void guard(Instr* condition, State* state, bool protectsNothing = false);
  void terminate(Op op, std::initializer_list<Instr*> args, State* state = nullptr);

  // Goes on where `condition` holds, which it does with the given probability, and returns the
  // block for the other case. A side that cannot happen has no block.
  Block* branch(Instr* condition, double probability, bool protectsNothing = false);
  // Goes on where the condition holds, and else jumps to the label.
  void orJump(Instr* condition, Label& label, double probability = kAlmostAlways);
  // One new block for each probability.
  std::span<Block*> dispatch(Instr* index, std::span<const double> probabilities);
  void jump(Block* target, std::span<Instr* const> args);
  void jump(Label& label, std::initializer_list<Instr*> args = {});
  // Goes on at the label, and returns the first value brought there.
  Instr* bind(const Label& label);

 private:
  Block* newSuccessor(double probability);

  Unit& unit_;
  Block* block_;
  uint32_t origin_ = 0;
  std::array<Instr*, 128> numbered_{};
};

}  // namespace tusk::ir
