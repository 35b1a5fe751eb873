#pragma once

#include <vector>

#include "translate/state/vm_state.h"

// All paths to a join have the same frames on their stacks.
namespace tusk::translate {

// A way through the code that has been translated up to the end of `block`.
struct Path {
  ir::Block* block = nullptr;
  VmState state;
};

// Makes the paths meet in a new block, where the builder goes on, and returns the state there. A
// value that differs between them becomes a block parameter, or else goes to memory.
VmState mergePaths(Builder& b, std::vector<Path>& paths);

}  // namespace tusk::translate
