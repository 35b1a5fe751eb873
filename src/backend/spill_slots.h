#pragma once

#include "backend/machine_ir.h"

namespace tusk::backend {

// A larger frame could step over the native stack's guard page.
inline constexpr uint32_t kMaxSpillSlots = 4096 / 8;

// Gives each spilled value a slot for its whole lifetime. Throws past kMaxSpillSlots.
void assignSpillSlots(Function& function);

}  // namespace tusk::backend
