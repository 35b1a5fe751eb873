#pragma once

#include <initializer_list>
#include <vector>

#include "ir/unit.h"

namespace tusk::backend::testing {

// Appends instructions exactly as they are written, with no simplification.
class Builder {
 public:
  using Value = ir::Instr*;
  using Values = std::vector<Value>;

  ir::Unit unit;
  ir::Block* block = unit.newBlock();

  Value constant(int64_t value) { return unit.constant(value); }
  Value address(const void* pointer) { return constant(reinterpret_cast<int64_t>(pointer)); }
  Value frame() { return unit.framePointer(); }

  ir::Block* newBlock(double weight = 1, bool cold = false) {
    ir::Block* created = unit.newBlock();
    created->weight = weight;
    created->cold = cold;
    return created;
  }

  Value emit(ir::Op op, const Values& args = {}, ir::State* state = nullptr, int64_t imm = 0) {
    Value instr = unit.newInstr(op, args);
    instr->state = state;
    instr->imm = imm;
    instr->block = block;
    block->instrs.push_back(instr);
    return instr;
  }

  Value load(Value base, int64_t offset, ir::Width width = ir::Width::Bits64) {
    Value instr = emit(ir::Op::Load, {base}, nullptr, offset);
    instr->width = width;
    return instr;
  }
  Value loadDouble(Value base, int64_t offset) {
    Value instr = load(base, offset);
    instr->rep = ir::Rep::Double;
    return instr;
  }
  void store(Value base, int64_t offset, Value value, ir::Width width = ir::Width::Bits64) {
    emit(ir::Op::Store, {base, value}, nullptr, offset)->width = width;
  }

  Value compare(ir::Cond cond, Value left, Value right, ir::Width width = ir::Width::Bits64) {
    Value instr = emit(left->rep == ir::Rep::Double ? ir::Op::FCmp : ir::Op::Cmp, {left, right});
    instr->cond = cond;
    instr->width = width;
    return instr;
  }

  template <typename Function>
  Value call(Function* function, const Values& args, ir::Rep rep = ir::Rep::Word) {
    Value instr = emit(ir::Op::Call, args, nullptr, reinterpret_cast<int64_t>(function));
    instr->rep = rep;
    return instr;
  }

  // Writes the values back to the first words of the frame.
  ir::State* state(const Values& values = {}, uint64_t token = 0) {
    std::vector<ir::Writeback> stores;
    for (Value value : values) {
      stores.push_back(
          {frame(), value, static_cast<int32_t>(8 * stores.size()), ir::Width::Bits64});
    }
    return unit.newState(stores, {}, token);
  }

  void terminate(ir::Op op, const Values& args, const std::vector<ir::Block*>& targets) {
    emit(op, args)->targets = unit.copy<ir::Block*>(targets);
  }
  void jump(ir::Block* target, const Values& args = {}) { terminate(ir::Op::Jump, args, {target}); }
  void branch(Value condition, ir::Block* taken, ir::Block* otherwise) {
    terminate(ir::Op::Branch, {condition}, {taken, otherwise});
  }
  void ret(Value payload) { emit(ir::Op::Return, {payload, constant(0)}); }
};

}  // namespace tusk::backend::testing
