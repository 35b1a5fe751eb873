#pragma once

#include "ir/cfg.h"

namespace tusk::opt {

// Joins blocks that always run together, and jumps past joins that only jump to another join.
// Leaves the reachable blocks in reverse post-order, and `cfg` out of date.
void mergeBlocks(ir::Unit& unit, const ir::Cfg& cfg);

}  // namespace tusk::opt
