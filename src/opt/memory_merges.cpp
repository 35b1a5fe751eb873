#include "opt/memory_merges.h"

#include <algorithm>

#include "ir/fold.h"
#include "opt/edit.h"

namespace tusk::opt {
namespace {

using namespace ir;

Width unsignedWidthOf(int bytes) {
  return bytes == 8   ? Width::Bits64
         : bytes == 4 ? Width::Bits32
         : bytes == 2 ? Width::Bits16
                      : Width::Bits8;
}

}  // namespace

Instr* emitLoadedValue(Unit& unit, Instr* value, Rep rep, Width width,
                       std::pmr::vector<Instr*>& out) {
  value = emitBitCast(unit, value, rep, out);
  if (width == Width::Bits64 || (value->is(Op::Load) && value->width == width)) return value;
  const auto apply = [&](Op op, Instr* lhs, uint64_t rhs) {
    Instr* instr = unit.newInstr(op, {lhs, unit.constant(static_cast<int64_t>(rhs))});
    instr->origin = value->origin;
    return emit(unit, instr, out);
  };
  if (width == Width::Signed32) return apply(Op::Sar, apply(Op::Shl, value, 32), 32);
  return apply(Op::And, value, maskOf(width));
}

Content MemoryMerges::add(Block& join, const Location& location) {
  merges_.push_back({&join, location, inputs_.size()});
  inputs_.resize(inputs_.size() + cfg_.predecessors(&join).size());
  return {.merge = static_cast<uint32_t>(merges_.size() - 1)};
}

void MemoryMerges::setInput(Content merge, size_t predecessor, Content input) {
  Merge& record = merges_[merge.merge];
  inputs_[record.firstInput + predecessor] = input;
  record.depth = std::max(record.depth, depthOf(input) + 1);
}

int MemoryMerges::depthOf(Content content) const {
  return content.merge == Content::kNoMerge ? 0 : merges_[content.merge].depth;
}

Instr* MemoryMerges::paramOf(Content merge, Rep rep) {
  Merge& record = merges_[merge.merge];
  if (record.param == nullptr) {
    record.param = unit_.newParam(*record.join, record.location.bytes == 8 ? rep : Rep::Word);
    demanded_.push_back(merge.merge);
  }
  return record.param;
}

// Going through the demands in order keeps each jump's operands in its target's order.
void MemoryMerges::completeJumps() {
  std::pmr::vector<Instr*> out;
  std::vector<Instr*> args;
  for (size_t next = 0; next < demanded_.size(); ++next) {
    const Merge& merge = merges_[demanded_[next]];
    size_t input = merge.firstInput;
    for (Block* predecessor : cfg_.predecessors(merge.join)) {
      Instr& jump = *predecessor->terminator();
      args.assign(jump.args.begin(), jump.args.end());
      args.push_back(emitInput(merge, inputs_[input++], out));
      jump.args = unit_.copy<Instr*>(args);
      for (Instr* instr : out) insertBeforeTerminator(*predecessor, instr);
      out.clear();
    }
  }
}

Instr* MemoryMerges::emitInput(const Merge& merge, Content input, std::pmr::vector<Instr*>& out) {
  const Rep rep = merge.param->rep;
  const Width width = unsignedWidthOf(merge.location.bytes);
  if (input.value != nullptr) return emitLoadedValue(unit_, input.value, rep, width, out);
  if (input.merge != Content::kNoMerge) return emitBitCast(unit_, paramOf(input, rep), rep, out);
  Instr* load = unit_.newInstr(Op::Load, {merge.location.base});
  load->rep = rep;
  load->width = width;
  load->imm = merge.location.offset;
  load->reads = merge.location.classes;
  load->origin = merge.join->instrs.front()->origin;
  out.push_back(load);
  return load;
}

}  // namespace tusk::opt
