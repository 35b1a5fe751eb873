#include "region/flow_graph.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>

#include "zend/oplines.h"

namespace tusk::region {
namespace {

// Calls visit(slot, mayWrite) for each slot that the opline names.
template <typename Visit>
void forEachSlot(const zend_op& op, Visit visit) {
  const auto one = [&](zend::Operand operand, bool mayWrite) {
    if (operand.isSlot()) visit(zend::slotNumber(operand.offset), mayWrite);
  };
  one(zend::op1(op), zend::mayWriteOp1(op) && op.opcode != ZEND_FE_FETCH_R);
  one(zend::op2(op), zend::mayWriteOp2(op));
  one(zend::resultOf(op), true);
}

}  // namespace

void SlotSet::add(uint32_t slot) {
  if (slot / 64 >= words_.size()) words_.resize(slot / 64 + 1);
  words_[slot / 64] |= uint64_t{1} << (slot % 64);
}

void SlotSet::addAll(const SlotSet& other) {
  if (other.words_.size() > words_.size()) words_.resize(other.words_.size());
  for (size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
}

FlowGraph::FlowGraph(const zend_op_array& code) {
  findBlocks(code);
  const std::vector<uint32_t> reversePostOrder = findLoops();
  // What stands directly in each loop: its own blocks and the headers of its children.
  std::vector<std::vector<uint32_t>> members(loops.size() + 1);
  for (const uint32_t block : reversePostOrder) {
    const uint32_t loop = isHeader(block) ? loops[blocks[block].loop].parent : blocks[block].loop;
    members[loop == kNone ? loops.size() : loop].push_back(block);
  }
  place(members, loops.size());
  findSlotUses(code);
}

void FlowGraph::findBlocks(const zend_op_array& code) {
  const std::span tryRanges{code.try_catch_array, static_cast<size_t>(code.last_try_catch)};
  std::vector<bool> starts(code.last + 2);
  std::vector<const zend_op*> successors;
  starts[0] = true;
  for (const zend_op* op = code.opcodes; op < code.opcodes + code.last; op = zend::nextOf(*op)) {
    if (op->opcode == ZEND_CATCH) starts[op + 1 - code.opcodes] = true;
    if (zend::fallsThrough(*op) && zend::jumpTargetOf(*op) == nullptr) continue;
    successors.assign({zend::nextOf(*op)});
    zend::appendSuccessors(code, *op, successors);
    for (const zend_op* successor : successors) starts[successor - code.opcodes] = true;
  }
  for (const zend_try_catch_element& range : tryRanges) {
    starts[range.catch_op] = starts[range.finally_op] = true;
  }

  blockOf_.resize(code.last + 1);
  for (uint32_t index = 0; index < code.last;) {
    if (starts[index]) blocks.emplace_back().first = index;
    blocks.back().last = index;
    const auto next = static_cast<uint32_t>(zend::nextOf(code.opcodes[index]) - code.opcodes);
    // The jump that a smart branch steps over may be reached by other ways.
    do {
      blockOf_[index++] = blocks.size() - 1;
    } while (index < next && !starts[index]);
  }

  const auto connect = [&](uint32_t from, uint32_t to) {
    if (!blocks[to].predecessors.empty() && blocks[to].predecessors.back() == from) return;
    blocks[from].successors.push_back(to);
    blocks[to].predecessors.push_back(from);
  };
  for (uint32_t block = 0; block < blocks.size(); ++block) {
    successors.clear();
    const zend_op& last = code.opcodes[blocks[block].last];
    zend::appendSuccessors(code, last, successors);
    const zend_op* clause = last.opcode == ZEND_THROW ? zend::directCatchOf(code, last) : nullptr;
    for (; clause != nullptr; clause = zend::jumpTargetOf(*clause))
      successors.push_back(clause + 1);
    for (const zend_op* successor : successors) connect(block, blockAt(successor - code.opcodes));
  }
  // No jump leads to a handler, but these edges put it in the loops that it lies in.
  for (const zend_try_catch_element& range : tryRanges) {
    if (range.catch_op != 0) connect(blockAt(range.try_op), blockAt(range.catch_op));
    if (range.finally_op != 0) connect(blockAt(range.try_op), blockAt(range.finally_op));
  }
}

// Returns the reachable blocks in reverse post-order.
std::vector<uint32_t> FlowGraph::findLoops() {
  std::vector<uint32_t> entered(blocks.size(), kNone);
  std::vector<uint32_t> left(blocks.size(), kNone);
  std::vector<uint32_t> postOrder;
  std::vector<std::pair<uint32_t, size_t>> path{{0, 0}};
  uint32_t clock = 0;
  entered[0] = clock++;
  while (!path.empty()) {
    auto& [block, visited] = path.back();
    const std::vector<uint32_t>& successors = blocks[block].successors;
    if (visited == successors.size()) {
      left[block] = clock++;
      postOrder.push_back(block);
      path.pop_back();
    } else if (const uint32_t next = successors[successors.size() - ++visited];
               entered[next] == kNone) {
      entered[next] = clock++;
      path.emplace_back(next, 0);
    }
  }

  // Inner headers finish first. A cycle with a second way in is no loop, and a translation leaves
  // at its backward edge.
  std::vector<uint32_t> seenFor(blocks.size(), kNone);
  // A loop that has been found is stepped over: its header stands in for all its blocks.
  std::vector<uint32_t> standIns(blocks.size());
  std::iota(standIns.begin(), standIns.end(), 0);
  for (const uint32_t header : postOrder) {
    const auto isBelowHeader = [&](uint32_t block) {
      return entered[block] >= entered[header] && left[block] <= left[header];
    };
    std::vector<uint32_t> body;
    const auto include = [&](uint32_t block) {
      while (standIns[block] != block) block = standIns[block] = standIns[standIns[block]];
      if (entered[block] != kNone && std::exchange(seenFor[block], header) != header) {
        body.push_back(block);
      }
    };
    std::ranges::for_each(blocks[header].predecessors | std::views::filter(isBelowHeader), include);
    if (body.empty()) continue;
    include(header);
    bool reducible = true;
    for (size_t i = 0; i < body.size() && reducible; ++i) {
      reducible = isBelowHeader(body[i]);
      if (body[i] != header) std::ranges::for_each(blocks[body[i]].predecessors, include);
    }
    if (!reducible) continue;
    const auto number = static_cast<uint32_t>(loops.size());
    loops.emplace_back().header = header;
    for (const uint32_t block : body) {
      standIns[block] = header;
      if (blocks[block].loop == kNone) {
        blocks[block].loop = number;
        loops[number].oplines += blocks[block].last - blocks[block].first + 1;
      } else {
        Loop& inner = loops[blocks[block].loop];
        inner.parent = number;
        loops[number].oplines += inner.oplines;
        loops[number].innermost = false;
      }
    }
  }
  std::ranges::reverse(postOrder);
  return postOrder;
}

void FlowGraph::place(const std::vector<std::vector<uint32_t>>& members, uint32_t loop) {
  for (const uint32_t block : members[loop]) {
    blocks[block].order = order.size();
    order.push_back(block);
    if (isHeader(block)) {
      place(members, blocks[block].loop);
      loops[blocks[block].loop].endOrder = order.size();
    }
  }
}

void FlowGraph::findSlotUses(const zend_op_array& code) {
  for (const BasicBlock& block : blocks) {
    if (block.loop == kNone) continue;
    Loop& loop = loops[block.loop];
    for (const zend_op* op = code.opcodes + block.first;
         op < zend::nextOf(code.opcodes[block.last]); ++op) {
      loop.makesCalls |= zend::beginsCall(*op);
      forEachSlot(*op, [&](uint32_t slot, bool mayWrite) {
        loop.used.add(slot);
        if (mayWrite) loop.written.add(slot);
      });
    }
  }
  for (const Loop& loop : loops) {
    if (loop.parent == kNone) continue;
    loops[loop.parent].makesCalls |= loop.makesCalls;
    loops[loop.parent].used.addAll(loop.used);
    loops[loop.parent].written.addAll(loop.written);
  }
}

}  // namespace tusk::region
