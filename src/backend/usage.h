#pragma once

#include <span>
#include <vector>

#include "ir/unit.h"

namespace tusk::backend {

// How the instructions that must be emitted use one IR value.
struct Usage {
  uint32_t count = 0;      // As an ordinary operand.
  uint32_t asAddress = 0;  // Of those, as the base of a Load or a Store.
  uint32_t asDouble = 0;   // Of those, by BitsToDouble.
  // Memory does not change between two instructions of the same epoch.
  uint32_t epoch = 0;
  bool live = false;
  bool observed = false;  // By a State.
};

// Whether the instruction must be emitted even if nothing uses its value.
bool hasEffect(const ir::Instr& instr);

// Whether a State can describe the value as its first operand plus a constant.
bool isOffsetOfOperand(const ir::Instr& instr);

// By instruction id.
std::vector<Usage> analyzeUsage(const ir::Unit& unit, std::span<const ir::Block* const> blocks);

}  // namespace tusk::backend
