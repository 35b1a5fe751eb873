#include "ir/builder.h"

#include <algorithm>
#include <utility>

#include "ir/simplify.h"

namespace tusk::ir {
namespace {

constexpr double kColdBelow = 0.004;

bool isNumberable(const Instr& instr) {
  return instr.is(Op::Load) ? instr.reads == alias::Immutable
                            : instr.has(Pure) && !instr.is(Op::Second);
}

size_t hashOf(const Instr& instr) {
  size_t hash = static_cast<size_t>(instr.op) + static_cast<size_t>(instr.imm);
  for (const Instr* arg : instr.args) hash = hash * 31 + arg->id;
  return hash;
}

bool areEqual(const Instr& a, const Instr& b) {
  return a.op == b.op && a.imm == b.imm && a.width == b.width && a.cond == b.cond &&
         a.rep == b.rep && std::ranges::equal(a.args, b.args);
}

}  // namespace

Builder::Builder(Unit& unit) : unit_{unit}, block_{unit.newBlock()} {}

Instr* Builder::emitVerbatim(Instr* instr) {
  if (block_ == nullptr) return instr;
  instr->block = block_;
  instr->origin = origin_;
  block_->instrs.push_back(instr);
  return instr;
}

Instr* Builder::emit(Instr* instr) {
  if (block_ == nullptr) return instr;
  const size_t before = block_->instrs.size();
  Instr* simpler = simplify(unit_, instr, block_->instrs);
  for (Instr* added : std::span{block_->instrs}.subspan(before)) {
    added->block = block_;
    added->origin = origin_;
  }
  if (simpler != instr) return simpler;
  if (isNumberable(*instr)) {
    Instr*& earlier = numbered_[hashOf(*instr) % numbered_.size()];
    if (earlier != nullptr && earlier->block == block_ && areEqual(*earlier, *instr))
      return earlier;
    earlier = instr;
  }
  // Nothing survives a call in a register, so computing a value again beats keeping it.
  if (instr->is(Op::CallPhp)) numbered_.fill(nullptr);
  return emitVerbatim(instr);
}

Instr* Builder::emit(Op op, std::initializer_list<Instr*> args, State* state) {
  Instr* instr = unit_.newInstr(op, args);
  instr->state = state;
  return emit(instr);
}

Instr* Builder::indexed(Instr* base, Instr* index, int shift) {
  return emit(Op::Add, {base, emit(Op::Shl, index, shift)});
}

Instr* Builder::compare(Cond cond, Instr* lhs, Instr* rhs, Width width) {
  Instr* instr = unit_.newInstr(Op::Cmp, {lhs, rhs});
  instr->cond = cond;
  instr->width = width;
  return emit(instr);
}

Instr* Builder::compareDoubles(Cond cond, Instr* lhs, Instr* rhs) {
  Instr* instr = unit_.newInstr(Op::FCmp, {lhs, rhs});
  instr->cond = cond;
  return emit(instr);
}

void Builder::guard(Instr* condition, State* state, bool protectsNothing) {
  if (condition->isConst(0)) return terminate(Op::Exit, {}, state);
  Instr* instr = unit_.newInstr(Op::Guard, {condition});
  instr->state = state;
  instr->protectsNothing = protectsNothing;
  emit(instr);
}

void Builder::terminate(Op op, std::initializer_list<Instr*> args, State* state) {
  Instr* instr = unit_.newInstr(op, args);
  instr->state = state;
  emitVerbatim(instr);
  block_ = nullptr;
}

Block* Builder::newSuccessor(double probability) {
  Block* block = unit_.newBlock();
  block->weight = block_->weight * probability;
  block->cold = block_->cold || probability < kColdBelow;
  return block;
}

Block* Builder::branch(Instr* condition, double probability, bool protectsNothing) {
  if (block_ == nullptr) return nullptr;
  if (condition->isConst()) return condition->imm != 0 ? nullptr : std::exchange(block_, nullptr);
  Block* const targets[] = {newSuccessor(probability), newSuccessor(1 - probability)};
  Instr* instr = unit_.newInstr(Op::Branch, {condition});
  instr->targets = unit_.copy<Block*>(targets);
  instr->protectsNothing = protectsNothing;
  emitVerbatim(instr);
  block_ = targets[0];
  return targets[1];
}

void Builder::orJump(Instr* condition, Label& label, double probability) {
  Block* otherwise = branch(condition, probability);
  Block* onward = std::exchange(block_, otherwise);
  jump(label);
  block_ = onward;
}

std::span<Block*> Builder::dispatch(Instr* index, std::span<const double> probabilities) {
  std::vector<Block*> targets;
  for (const double probability : probabilities) {
    targets.push_back(block_ != nullptr ? newSuccessor(probability) : nullptr);
  }
  Instr* instr = unit_.newInstr(Op::Switch, {index});
  instr->targets = unit_.copy<Block*>(targets);
  emitVerbatim(instr);
  block_ = nullptr;
  return instr->targets;
}

void Builder::jump(Block* target, std::span<Instr* const> args) {
  Instr* instr = unit_.newInstr(Op::Jump, args);
  instr->targets = unit_.copy<Block*>({&target, 1});
  emitVerbatim(instr);
  block_ = nullptr;
}

void Builder::jump(Label& label, std::initializer_list<Instr*> args) {
  if (block_ == nullptr) return;
  if (label.block == nullptr) {
    label.block = unit_.newBlock();
    label.block->weight = 0;
    label.block->cold = true;
    for (const Instr* arg : args) unit_.newParam(*label.block, arg->rep);
  }
  label.block->weight += block_->weight;
  label.block->cold &= block_->cold;
  jump(label.block, std::span{args.begin(), args.size()});
}

Instr* Builder::bind(const Label& label) {
  block_ = label.block;
  return block_ == nullptr || block_->params.empty() ? constant(0) : block_->params.front();
}

}  // namespace tusk::ir
