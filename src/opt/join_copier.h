#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "ir/unit.h"

namespace tusk::opt {

// The constant that a value of a join has when `jump` leads there, if that is easy to see.
std::optional<int64_t> constantAfter(const ir::Instr& jump, const ir::Instr* value);

// Copies the first few instructions of a join to the end of one of its predecessors.
class JoinCopier {
 public:
  JoinCopier(ir::Unit& unit, ir::Block& predecessor);

  void copy(std::span<ir::Instr* const> instrs);
  // What stands in the predecessor for a parameter or a copied instruction; else the value itself.
  ir::Instr* valueOf(ir::Instr* value) const;

 private:
  ir::Unit& unit_;
  ir::Block& predecessor_;
  const ir::Block& join_;
  std::vector<std::pair<const ir::Instr*, ir::Instr*>> copies_;
};

}  // namespace tusk::opt
