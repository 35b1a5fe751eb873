#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace tusk::cache {

struct CallNode {
  uint32_t entries = 0;
  std::optional<uint32_t> caller;  // The index of the node that calls it most.
};

// The indexes of the nodes that were entered, in the order in which to lay out their code: a callee
// behind its caller, and the hottest of such groups first.
std::vector<uint32_t> orderByCalls(std::span<const CallNode> nodes);

}  // namespace tusk::cache
