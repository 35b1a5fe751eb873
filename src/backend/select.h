#pragma once

#include "backend/machine_ir.h"
#include "backend/target.h"
#include "ir/unit.h"

namespace tusk::backend {

Function selectInstructions(const ir::Unit& unit, const Target& target);

}  // namespace tusk::backend
