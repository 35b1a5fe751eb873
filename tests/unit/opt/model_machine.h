#pragma once

#include <cstdint>
#include <vector>

#include "ir/unit.h"

namespace tusk::opt::model {

// Each number sums up all that PHP code and the interpreter could see up to some place.
struct Outcome {
  uint64_t atEnd = 0;
  std::vector<uint64_t> atHoistExits;  // Had the run left by each one that it passed.
};

// Runs a unit on a heap made from the seed. Destructors and error handlers look at the whole heap,
// the counts and the collector's roots, and change some of it. Throws std::runtime_error where the
// hardware would trap.
Outcome run(const ir::Unit& unit, uint64_t seed);

}  // namespace tusk::opt::model
