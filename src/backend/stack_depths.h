#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace tusk::backend {

// From `offset` on, the stack pointer is `bytes` below the return address.
struct StackDepth {
  uint32_t offset;
  uint32_t bytes;
};

// For a debugger's unwinder. Reads one area of a translation, which may begin with its entry.
std::vector<StackDepth> findStackDepths(std::span<const uint8_t> code, uint32_t frameBytes,
                                        bool beginsWithEntry);

}  // namespace tusk::backend
