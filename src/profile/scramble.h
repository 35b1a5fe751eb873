#pragma once

#include <random>

#include "profile/snapshot.h"

namespace tusk::profile {

// For tusk.stress_profile: drops, adds and swaps some types, targets and counts. Compiled code must
// be right whatever its profile said.
void scramble(Snapshot& snapshot, std::minstd_rand& dice);

}  // namespace tusk::profile
