#pragma once

#include "backend/machine_ir.h"

namespace tusk::backend {

// Gives every operand a register or the value's spill slot, and adds the moves between them. Needs
// the results of analyzeLiveness().
void allocateRegisters(Function& function);

}  // namespace tusk::backend
