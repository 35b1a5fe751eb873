#include "ir/unit.h"

#include <bit>

namespace tusk::ir {

Block* Unit::newBlock() {
  auto* block = std::pmr::polymorphic_allocator<>{&arena_}.new_object<Block>(&arena_);
  block->id = nextBlockId_++;
  blocks.push_back(block);
  return block;
}

Instr* Unit::newInstr(Op op, std::span<Instr* const> args) {
  auto* instr = std::pmr::polymorphic_allocator<>{&arena_}.new_object<Instr>();
  instr->op = op;
  instr->rep = infoOf(op).result == Rep::Any ? Rep::Word : infoOf(op).result;
  instr->id = nextInstrId_++;
  instr->args = copy(args);
  return instr;
}

Instr* Unit::newParam(Block& block, Rep rep) {
  Instr* param = newInstr(Op::Param);
  param->rep = rep;
  param->block = &block;
  block.params.push_back(param);
  return param;
}

State* Unit::newState(std::span<const Writeback> stores, std::span<const PendingRetain> retains,
                      uint64_t token) {
  return std::pmr::polymorphic_allocator<>{&arena_}.new_object<State>(
      State{copy(stores), copy(retains), token});
}

Instr* Unit::constant(int64_t value) {
  Instr*& interned = words_[value];
  if (interned == nullptr) {
    interned = newInstr(Op::Const);
    interned->imm = value;
  }
  return interned;
}

Instr* Unit::constantDouble(double value) {
  const auto bits = std::bit_cast<int64_t>(value);
  Instr*& interned = doubles_[bits];
  if (interned == nullptr) {
    interned = newInstr(Op::ConstDouble);
    interned->imm = bits;
  }
  return interned;
}

Instr* Unit::framePointer() {
  if (framePointer_ == nullptr) framePointer_ = newInstr(Op::FramePointer);
  return framePointer_;
}

Instr* Unit::threadPointer() {
  if (threadPointer_ == nullptr) threadPointer_ = newInstr(Op::ThreadPointer);
  return threadPointer_;
}

}  // namespace tusk::ir
