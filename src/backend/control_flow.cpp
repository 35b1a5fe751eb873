#include "backend/control_flow.h"

#include <algorithm>
#include <utility>

namespace tusk::backend {
namespace {

std::vector<const ir::Block*> reversePostOrder(const ir::Unit& unit) {
  struct Visit {
    const ir::Block* block;
    std::span<ir::Block* const> remaining;
  };
  std::vector<const ir::Block*> order;
  order.reserve(unit.blocks.size());
  std::vector<bool> seen(unit.blockIdLimit());
  std::vector<Visit> stack{{unit.entry(), possibleSuccessors(*unit.entry())}};
  while (!stack.empty()) {
    Visit& top = stack.back();
    if (top.remaining.empty()) {
      order.push_back(top.block);
      stack.pop_back();
      continue;
    }
    const ir::Block* next = top.remaining.back();
    top.remaining = top.remaining.first(top.remaining.size() - 1);
    if (seen[next->id]) continue;
    seen[next->id] = true;
    stack.push_back({next, possibleSuccessors(*next)});
  }
  std::ranges::reverse(order);
  return order;
}

void linkPredecessors(Function& f) {
  for (BlockIndex successor : f.edges) ++f.blocks[successor].predecessors.count;
  auto next = static_cast<uint32_t>(f.edges.size());
  for (Block& block : f.blocks) {
    block.predecessors.first = next;
    next += std::exchange(block.predecessors.count, 0);
  }
  f.edges.resize(next);
  for (BlockIndex index = 0; index < f.blocks.size(); ++index) {
    for (BlockIndex successor : f.successors(f.blocks[index])) {
      Range& list = f.blocks[successor].predecessors;
      if (list.count != 0 && list.of(f.edges).back() == index) continue;
      f.edges[list.first + list.count++] = index;
    }
  }
}

// Claims the blocks from which `pending` is reached without passing the loop's header.
void claimLoopBody(Function& f, uint32_t loop, std::vector<BlockIndex>& pending) {
  while (!pending.empty()) {
    Block* block = &f.blocks[pending.back()];
    pending.pop_back();
    if (block->loop == kNone) {
      block->loop = loop;
    } else {
      uint32_t inner = block->loop;
      while (f.loops[inner].parent != kNone) inner = f.loops[inner].parent;
      if (inner == loop) continue;
      f.loops[inner].parent = loop;
      f.loops[loop].innermost = false;
      block = &f.blocks[f.loops[inner].header];
    }
    for (BlockIndex predecessor : f.predecessors(*block)) pending.push_back(predecessor);
  }
}

void findLoops(Function& f) {
  std::vector<BlockIndex> pending;
  for (auto header = static_cast<BlockIndex>(f.blocks.size()); header-- > 0;) {
    for (BlockIndex predecessor : f.predecessors(f.blocks[header])) {
      if (predecessor >= header) pending.push_back(predecessor);
    }
    if (pending.empty()) continue;
    const auto loop = static_cast<uint32_t>(f.loops.size());
    f.loops.push_back({.header = header});
    f.blocks[header].loop = loop;
    claimLoopBody(f, loop, pending);
  }
  for (auto loop = f.loops.rbegin(); loop != f.loops.rend(); ++loop) {
    if (loop->parent != kNone) loop->depth = f.loops[loop->parent].depth + 1;
  }
}

}  // namespace

std::span<ir::Block* const> possibleSuccessors(const ir::Block& block) {
  const ir::Instr& last = *block.terminator();
  if (last.is(ir::Op::Branch) && last.args[0]->isConst()) {
    return last.targets.subspan(last.args[0]->imm != 0 ? 0 : 1, 1);
  }
  if (last.is(ir::Op::Switch) && last.args[0]->isConst()) {
    // An index out of range can only be in code that never runs.
    return last.targets.subspan(std::min<uint64_t>(last.args[0]->imm, last.targets.size() - 1), 1);
  }
  return last.targets;
}

std::vector<const ir::Block*> buildControlFlow(const ir::Unit& unit, Function& f) {
  std::vector<const ir::Block*> order = reversePostOrder(unit);
  std::vector<BlockIndex> indexOf(unit.blockIdLimit(), kNone);
  for (BlockIndex index = 0; index < order.size(); ++index) indexOf[order[index]->id] = index;

  f.blocks.reserve(order.size());
  f.edges.reserve(order.size() * 3);
  for (const ir::Block* source : order) {
    Block& block = f.blocks.emplace_back();
    block.weight = source->weight;
    block.cold = source->cold;
    block.successors.first = f.edges.size();
    for (const ir::Block* target : possibleSuccessors(*source)) {
      f.edges.push_back(indexOf[target->id]);
      ++block.successors.count;
    }
  }
  f.layout.reserve(order.size());
  for (const ir::Block* source : unit.blocks) {
    if (indexOf[source->id] != kNone) f.layout.push_back(indexOf[source->id]);
  }
  linkPredecessors(f);
  findLoops(f);
  return order;
}

}  // namespace tusk::backend
