#include "backend/codegen.h"

#include "backend/allocation_checker.h"
#include "backend/emit.h"
#include "backend/linear_scan.h"
#include "backend/liveness.h"
#include "backend/select.h"
#include "backend/spill_slots.h"
#include "backend/sync_record.h"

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

const void* callerOfStub(const Stubs& stubs, const void* address, uintptr_t frame) {
  const auto& saved = *reinterpret_cast<const SavedRegisters*>(frame);
  // An exit is jumped to, so only its record tells.
  if (address < stubs.release[0]) return static_cast<const uint8_t*>(stubs.exit) + saved.record;
  return reinterpret_cast<const uint8_t*>(saved.returnAddress) - 1;
}

}  // namespace tusk::backend
