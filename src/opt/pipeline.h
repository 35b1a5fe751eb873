#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "ir/unit.h"

namespace tusk::opt {

struct PipelineOptions {
  // Tracelets get only the cheap passes.
  bool full = true;
  // Whether guards may move to a loop's hoistExit.
  bool hoistGuards = true;
  // Bit i switches off passNames()[i]. The unit is correct without any pass.
  uint32_t disabledPasses = 0;
  // Runs after each pass, to time, dump or check it. May be empty.
  std::function<void(std::string_view pass, const ir::Unit&)> afterPass;
};

std::span<const std::string_view> passNames();

// Leaves no unreachable block and no hoistExit, whichever passes are switched off.
void optimize(ir::Unit& unit, const PipelineOptions& options);

}  // namespace tusk::opt
