#include "opt/edit.h"

#include "ir/simplify.h"

namespace tusk::opt {

using namespace ir;

void Replacements::applyTo(Instr& instr) {
  if (isEmpty_) return;
  for (Instr*& arg : instr.args) arg = resolve(arg);
  if (instr.state == nullptr || instr.state == lastState_) return;
  applyTo(instr.state);
  lastState_ = instr.state;
}

void Replacements::applyTo(State* state) {
  if (state == nullptr || isEmpty_) return;
  ir::forEachUse(*state, [&](Instr*& value) { value = resolve(value); });
}

void Replacements::applyTo(Unit& unit) {
  if (isEmpty_) return;
  lastState_ = nullptr;
  for (Block* block : unit.blocks) {
    for (Instr* instr : block->instrs) applyTo(*instr);
    applyTo(block->hoistExit);
  }
}

Instr* cloneOf(Unit& unit, const Instr& instr) {
  Instr* clone = unit.newInstr(instr.op, instr.args);
  const uint32_t id = clone->id;
  const std::span<Instr*> args = clone->args;
  *clone = instr;
  clone->id = id;
  clone->args = args;
  clone->block = nullptr;
  return clone;
}

void insertBeforeTerminator(Block& block, Instr* instr) {
  instr->block = &block;
  block.instrs.insert(block.instrs.end() - 1, instr);
}

void setInstrs(Block& block, std::pmr::vector<Instr*>& instrs) {
  for (Instr* instr : instrs) instr->block = &block;
  block.instrs.assign(instrs.begin(), instrs.end());
  instrs.clear();
}

Instr* newJump(Unit& unit, Block* target, std::span<Instr* const> args) {
  Instr* jump = unit.newInstr(Op::Jump, args);
  jump->targets = unit.copy<Block*>({&target, 1});
  return jump;
}

Instr* emit(Unit& unit, Instr* instr, std::pmr::vector<Instr*>& out) {
  Instr* value = simplify(unit, instr, out);
  if (value == instr) out.push_back(instr);
  return value;
}

Instr* emitBitCast(Unit& unit, Instr* value, Rep rep, std::pmr::vector<Instr*>& out) {
  if (value->rep == rep) return value;
  Instr* cast = unit.newInstr(rep == Rep::Double ? Op::BitsToDouble : Op::DoubleToBits, {value});
  cast->origin = value->origin;
  return emit(unit, cast, out);
}

}  // namespace tusk::opt
