#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/unit.h"

namespace tusk::ir {

// The order, predecessors and dominators of a unit's reachable blocks, as they were when this was
// built. Exact only for reducible graphs.
class Cfg {
 public:
  explicit Cfg(const Unit& unit);

  // Whether the unit still has the same edges.
  bool describes(const Unit& unit) const;

  std::span<Block* const> reversePostOrder() const { return reversePostOrder_; }
  // Each block comes after its predecessors, back edges apart, and directly before all the blocks
  // that it dominates.
  std::span<Block* const> order() const { return order_; }
  uint32_t indexOf(const Block* block) const { return nodes_[block->id].index; }

  bool isReachable(const Block* block) const {
    return block->id < nodes_.size() && nodes_[block->id].dominated != 0;
  }
  // The reachable ones, in reverse post-order, so that back edges come last.
  std::span<Block* const> predecessors(const Block* block) const {
    const Node& node = nodes_[block->id];
    return {predecessors_.data() + node.firstPredecessor, node.predecessorCount};
  }
  std::span<Block* const> forwardPredecessors(const Block* block) const {
    return predecessors(block).first(nodes_[block->id].forwardCount);
  }
  // The sources of the back edges to a block.
  std::span<Block* const> latches(const Block* block) const {
    return predecessors(block).subspan(nodes_[block->id].forwardCount);
  }
  bool isLoopHeader(const Block* block) const { return !latches(block).empty(); }

  // Null for the entry.
  Block* immediateDominator(const Block* block) const { return nodes_[block->id].dominator; }
  // A block dominates itself.
  bool dominates(const Block* above, const Block* below) const {
    return indexOf(below) - indexOf(above) < nodes_[above->id].dominated;
  }

 private:
  struct Node {
    Block* dominator = nullptr;
    uint32_t rank = 0;  // The position in reverse post-order.
    uint32_t index = 0;
    uint32_t dominated = 0;
    uint32_t firstPredecessor = 0;
    uint32_t predecessorCount = 0;
    uint32_t forwardCount = 0;
  };

  void listPredecessors();
  void findDominators();
  void orderByDominators();

  std::vector<Node> nodes_;
  std::vector<Block*> reversePostOrder_;
  std::vector<Block*> order_;
  std::vector<Block*> predecessors_;
  std::vector<const Block*> successors_;  // In reverse post-order, with a null after each block's.
};

struct Loop {
  Block* header = nullptr;
  Loop* parent = nullptr;
  uint32_t index = 0;  // In LoopForest::loops().
  // In the graph's order: the loop's own blocks, and the header of each loop directly inside it.
  std::vector<Block*> members;
};

class LoopForest {
 public:
  LoopForest(const Unit& unit, const Cfg& cfg);
  LoopForest(const LoopForest&) = delete;
  LoopForest& operator=(const LoopForest&) = delete;

  // Each loop comes before those around it.
  std::span<const Loop> loops() const { return loops_; }
  // The innermost one, or null.
  const Loop* loopOf(const Block* block) const { return innermost_[block->id]; }
  bool contains(const Loop& loop, const Block* block) const {
    const Loop* around = loopOf(block);
    while (around != nullptr && around->index < loop.index) around = around->parent;
    return around == &loop;
  }

 private:
  void claimBlocks(Loop& loop, const Cfg& cfg);

  std::vector<Loop> loops_;
  std::vector<Loop*> innermost_;
};

// Leaves the reachable blocks, in reverse post-order.
void removeUnreachableBlocks(Unit& unit);

}  // namespace tusk::ir
