#pragma once

#include <cstdint>
#include <vector>

#include "zend/engine.h"

namespace tusk::region {

// A set of a frame's slots, by number.
class SlotSet {
 public:
  void add(uint32_t slot);
  bool contains(uint32_t slot) const {
    return slot / 64 < words_.size() && (words_[slot / 64] >> (slot % 64) & 1) != 0;
  }
  void addAll(const SlotSet& other);

 private:
  std::vector<uint64_t> words_;
};

inline constexpr uint32_t kNone = UINT32_MAX;

struct BasicBlock {
  uint32_t first = 0;  // Opline indexes; `last` starts the last instruction.
  uint32_t last = 0;
  uint32_t loop = kNone;  // The innermost one.
  uint32_t order = kNone;
  std::vector<uint32_t> successors;
  std::vector<uint32_t> predecessors;
};

struct Loop {
  uint32_t header = 0;
  uint32_t parent = kNone;
  uint32_t endOrder = 0;  // Its blocks are those from the header's order up to this one.
  uint32_t oplines = 0;
  bool innermost = true;
  bool makesCalls = false;
  SlotSet used;
  SlotSet written;
};

// The blocks and loops of a function's oplines.
class FlowGraph {
 public:
  explicit FlowGraph(const zend_op_array& code);

  uint32_t blockAt(uint32_t opline) const { return blockOf_[opline]; }
  bool isHeader(uint32_t block) const {
    return blocks[block].loop != kNone && loops[blocks[block].loop].header == block;
  }
  bool contains(const Loop& loop, uint32_t block) const {
    return blocks[block].order >= blocks[loop.header].order && blocks[block].order < loop.endOrder;
  }

  std::vector<BasicBlock> blocks;
  std::vector<Loop> loops;
  // A reverse post-order in which each loop's blocks stand together.
  std::vector<uint32_t> order;

 private:
  void findBlocks(const zend_op_array& code);
  std::vector<uint32_t> findLoops();
  void place(const std::vector<std::vector<uint32_t>>& members, uint32_t loop);
  void findSlotUses(const zend_op_array& code);

  std::vector<uint32_t> blockOf_;
};

}  // namespace tusk::region
