#include "ir/cfg.h"

#include <algorithm>
#include <ranges>

namespace tusk::ir {
namespace {

std::vector<Block*> reversePostOrderOf(const Unit& unit) {
  struct Visit {
    Block* block;
    size_t remaining;
  };
  std::vector<Block*> order;
  order.reserve(unit.blocks.size());
  std::vector<uint8_t> seen(unit.blockIdLimit());
  std::vector<Visit> path;
  path.reserve(unit.blocks.size());
  const auto enter = [&](Block* block) {
    seen[block->id] = true;
    path.push_back({block, block->successors().size()});
  };
  enter(unit.entry());
  while (!path.empty()) {
    Visit& visit = path.back();
    if (visit.remaining == 0) {
      order.push_back(visit.block);
      path.pop_back();
    } else if (Block* next = visit.block->successors()[--visit.remaining]; !seen[next->id]) {
      enter(next);
    }
  }
  std::ranges::reverse(order);
  return order;
}

}  // namespace

Cfg::Cfg(const Unit& unit)
    : nodes_(unit.blockIdLimit()), reversePostOrder_{reversePostOrderOf(unit)} {
  uint32_t rank = 0;
  for (const Block* block : reversePostOrder_) nodes_[block->id].rank = rank++;
  listPredecessors();
  findDominators();
  orderByDominators();
}

bool Cfg::describes(const Unit& unit) const {
  auto known = successors_.begin();
  for (const Block* block : reversePostOrder_) {
    for (const Block* next : block->successors()) {
      if (*known++ != next) return false;
    }
    if (*known++ != nullptr) return false;
  }
  return unit.entry() == order_.front();
}

void Cfg::listPredecessors() {
  successors_.reserve(3 * reversePostOrder_.size());
  for (const Block* block : reversePostOrder_) {
    for (const Block* next : block->successors()) {
      ++nodes_[next->id].predecessorCount;
      successors_.push_back(next);
    }
    successors_.push_back(nullptr);
  }
  uint32_t edges = 0;
  for (const Block* block : reversePostOrder_) {
    Node& node = nodes_[block->id];
    node.firstPredecessor = edges;
    edges += node.predecessorCount;
    node.predecessorCount = 0;
  }
  predecessors_.resize(edges);
  for (Block* block : reversePostOrder_) {
    for (const Block* next : block->successors()) {
      Node& node = nodes_[next->id];
      predecessors_[node.firstPredecessor + node.predecessorCount++] = block;
      if (nodes_[block->id].rank < node.rank) ++node.forwardCount;
    }
  }
}

// In a reducible graph back edges change no dominator, so one sweep is enough.
void Cfg::findDominators() {
  for (const Block* block : reversePostOrder_) {
    Block* common = nullptr;
    // From the latest predecessor up, so that a long chain of them is climbed only once.
    for (Block* other : forwardPredecessors(block) | std::views::reverse) {
      if (common == nullptr) common = other;
      while (common != other) {
        Block*& later = nodes_[common->id].rank > nodes_[other->id].rank ? common : other;
        later = immediateDominator(later);
      }
    }
    nodes_[block->id].dominator = common;
  }
}

// A pre-order walk of the dominator tree that takes children in reverse post-order.
void Cfg::orderByDominators() {
  // First each index counts the blocks of its parent's subtree that come after its own subtree.
  for (const Block* block : reversePostOrder_ | std::views::reverse) {
    Node& node = nodes_[block->id];
    ++node.dominated;
    if (node.dominator == nullptr) continue;
    Node& parent = nodes_[node.dominator->id];
    node.index = parent.dominated;
    parent.dominated += node.dominated;
  }
  order_.resize(reversePostOrder_.size());
  for (Block* block : reversePostOrder_) {
    Node& node = nodes_[block->id];
    if (node.dominator != nullptr) {
      const Node& parent = nodes_[node.dominator->id];
      node.index = parent.index + parent.dominated - node.index - node.dominated;
    }
    order_[node.index] = block;
  }
}

LoopForest::LoopForest(const Unit& unit, const Cfg& cfg) : innermost_(unit.blockIdLimit()) {
  for (Block* block : cfg.order() | std::views::reverse) {
    if (!cfg.isLoopHeader(block)) continue;
    loops_.push_back({block, nullptr, static_cast<uint32_t>(loops_.size()), {}});
  }
  if (loops_.empty()) return;
  for (Loop& loop : loops_) claimBlocks(loop, cfg);
  for (Block* block : cfg.order()) {
    Loop* loop = innermost_[block->id];
    if (loop == nullptr) continue;
    loop->members.push_back(block);
    if (loop->header == block && loop->parent != nullptr) loop->parent->members.push_back(block);
  }
}

// Walks back from the latches, stepping over the inner loops, which are already known.
void LoopForest::claimBlocks(Loop& loop, const Cfg& cfg) {
  innermost_[loop.header->id] = &loop;
  const auto latches = cfg.latches(loop.header);
  std::vector<Block*> work(latches.begin(), latches.end());
  while (!work.empty()) {
    const Block* block = work.back();
    work.pop_back();
    if (Loop* inner = innermost_[block->id]) {
      while (inner->parent != nullptr) inner = inner->parent;
      if (inner == &loop) continue;
      inner->parent = &loop;
      block = inner->header;
    } else {
      innermost_[block->id] = &loop;
    }
    const auto predecessors = cfg.forwardPredecessors(block);
    work.insert(work.end(), predecessors.begin(), predecessors.end());
  }
}

void removeUnreachableBlocks(Unit& unit) {
  const auto reachable = unit.cfg().reversePostOrder();
  unit.blocks.assign(reachable.begin(), reachable.end());
}

}  // namespace tusk::ir
