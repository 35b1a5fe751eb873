#pragma once

#include "backend/codegen.h"
#include "backend/machine_ir.h"
#include "backend/target.h"

namespace tusk::backend {

// Assembles a function whose registers and slots have been allocated.
MachineCode emitCode(Function& function, const Target& target, const Placement& placement,
                     const Stubs& stubs);

}  // namespace tusk::backend
