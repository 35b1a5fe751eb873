#pragma once

#include <chrono>

#include "backend/codegen.h"
#include "insight/thread.h"
#include "translate/translate.h"

namespace tusk::insight {

// Times one attempt at a translation, and enters it in the database. The lease must be held.
class Compilation {
 public:
  explicit Compilation(const translate::Job& job);
  Compilation(const Compilation&) = delete;

  // Charges the time since the last call to the phase, whose name must last for ever.
  void finished(std::string_view phase);
  // False if the cache is full.
  bool record(const translate::Report& report, const ir::Unit& unit,
              const backend::MachineCode& code, const backend::Placement& placement);

 private:
  class FunctionTable;

  Details detailsOf(FunctionTable& functions, const translate::Report& report,
                    const ir::Unit& unit);

  const translate::Job& job_;
  Database& database_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  uint64_t nanoseconds_[kPhaseLimit] = {};
};

// The time of each phase in all translations so far, in the order in which they first ran.
std::vector<PhaseTotal> phaseTotals();

}  // namespace tusk::insight
