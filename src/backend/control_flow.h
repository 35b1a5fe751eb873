#pragma once

#include <span>
#include <vector>

#include "backend/machine_ir.h"
#include "ir/unit.h"

namespace tusk::backend {

// The block's successors; only the one that is taken, if it branches on a constant.
std::span<ir::Block* const> possibleSuccessors(const ir::Block& block);

// Gives `function` its empty blocks, with their edges, loops and layout. Returns the IR block that
// each stands for.
std::vector<const ir::Block*> buildControlFlow(const ir::Unit& unit, Function& function);

}  // namespace tusk::backend
