#pragma once

#include "backend/machine_ir.h"

namespace tusk::backend {

// Proves, without the allocator's own books, that every operand's location holds its value on every
// path. Throws std::logic_error otherwise.
void checkAllocation(Function& function);

}  // namespace tusk::backend
