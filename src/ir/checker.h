#pragma once

#include <string>
#include <vector>

#include "ir/unit.h"

namespace tusk::ir {

// Checks the graph, the operands, and that definitions dominate their uses, in states too.
// Returns a line for each fault. Unreachable blocks need only be well formed in themselves.
std::vector<std::string> check(const Unit& unit);

}  // namespace tusk::ir
