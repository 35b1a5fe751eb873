#include "backend/codegen.h"

#include "backend/allocation_checker.h"
#include "backend/linear_scan.h"
#include "backend/liveness.h"
#include "backend/spill_slots.h"
#include "backend/x64/emit.h"
#include "backend/x64/select.h"

namespace tusk::backend {

MachineCode generateCode(ir::Unit& unit, const Placement& placement, const Stubs& stubs,
                         const CodegenOptions& options) {
  const auto finished = [&](std::string_view phase) {
    if (options.afterPhase) options.afterPhase(phase);
  };
  const Target target{placement, options};
  Function function = selectInstructions(unit, target);
  finished("select");
  analyzeLiveness(function);
  finished("liveness");
  allocateRegisters(function);
  assignSpillSlots(function);
  finished("allocate");
  if (options.verify) {
    checkAllocation(function);
    finished("check-allocation");
  }
  MachineCode code = emitCode(function, target, placement, stubs);
  finished("emit");
  return code;
}

}  // namespace tusk::backend
