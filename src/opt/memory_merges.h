#pragma once

#include <cstdint>
#include <vector>

#include "ir/cfg.h"
#include "ir/effects.h"

namespace tusk::opt {

// What some bytes of memory hold: the low bytes of a value, or a merge, or something unknown.
struct Content {
  static constexpr uint32_t kNoMerge = UINT32_MAX;

  ir::Instr* value = nullptr;
  uint32_t merge = kNoMerge;

  bool operator==(const Content&) const = default;
};

// What a load of `width` yields from memory that holds the low bytes of `value`.
ir::Instr* emitLoadedValue(ir::Unit& unit, ir::Instr* value, ir::Rep rep, ir::Width width,
                           std::pmr::vector<ir::Instr*>& out);

// Locations whose content differs between the predecessors of a block. Most are never read, so a
// merge gets its parameter only on demand.
class MemoryMerges {
 public:
  MemoryMerges(ir::Unit& unit, const ir::Cfg& cfg) : unit_{unit}, cfg_{cfg} {}

  // All its inputs start unknown. A predecessor whose input stays so will load the location.
  Content add(ir::Block& join, const ir::Location& location);
  void setInput(Content merge, size_t predecessor, Content input);
  const ir::Location& locationOf(Content merge) const { return merges_[merge.merge].location; }
  // The length of the longest chain of merges that ends in this content.
  int depthOf(Content content) const;

  // The parameter holds the location's bytes, zero-extended. `rep` is a wish.
  ir::Instr* paramOf(Content merge, ir::Rep rep);
  // Makes the jumps pass an operand to each parameter that was asked for.
  void completeJumps();

 private:
  struct Merge {
    ir::Block* join;
    ir::Location location;
    size_t firstInput;
    ir::Instr* param = nullptr;
    int depth = 1;
  };

  ir::Instr* emitInput(const Merge& merge, Content input, std::pmr::vector<ir::Instr*>& out);

  ir::Unit& unit_;
  const ir::Cfg& cfg_;
  std::vector<Merge> merges_;
  std::vector<Content> inputs_;
  std::vector<uint32_t> demanded_;
};

}  // namespace tusk::opt
