#pragma once

#include <vector>

#include "translate/vm_state.h"

namespace tusk::translate {

// A way through the code that has been translated up to the end of `block`.
struct Path {
  ir::Block* block = nullptr;
  VmState state;
};

// Makes the paths meet in a new block, where the builder goes on, and returns the state there. A
// value that differs between them becomes a block parameter, or else goes to memory.
VmState mergePaths(ir::Builder& b, std::vector<Path>& paths);

}  // namespace tusk::translate
