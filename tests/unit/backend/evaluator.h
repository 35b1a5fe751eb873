#pragma once

#include <optional>

#include "backend/sync_point.h"
#include "ir/unit.h"

namespace tusk::backend::testing {

// Interprets the unit in world(). Empty if it added or multiplied two different NaNs, as either may
// be the result.
std::optional<WordPair> evaluate(const ir::Unit& unit);

}  // namespace tusk::backend::testing
