#pragma once

#include "backend/machine_ir.h"

namespace tusk::backend {

// A next use that is at least this far off lies outside the current loop, or in cold code.
inline constexpr Time kDistant = 1 << 20;

// Describes each value's lifetime: the blocks that it is live into, and at each of those and at
// each operand the time of its next use. Also finds the allocator's hints and each loop's pressure.
void analyzeLiveness(Function& function);

}  // namespace tusk::backend
