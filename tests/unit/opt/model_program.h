#pragma once

#include <cstdint>

#include "ir/unit.h"

namespace tusk::opt::model {

// Fills an empty unit with a random program of the kind that the translator emits: guarded zvals,
// honest alias sets, counted copies, diamonds, cold slow paths and short loops.
void generateProgram(ir::Unit& unit, uint32_t seed, int statements);

}  // namespace tusk::opt::model
