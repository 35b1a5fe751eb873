#pragma once

#include <vector>

#include "ir/unit.h"

namespace tusk::ir {

// Applies local rules to an instruction that is in no block yet, or is being moved to `out`.
// The result is `instr` itself, perhaps changed in place, or else an equal value that stands for
// it: an earlier one, a floating one, or a new one. Null means that an instruction without a result
// has no effect. New instructions are appended to `out` (the caller sets their block); `instr`
// never is. A guard that must fail is left as it is, with a constant operand.
Instr* simplify(Unit& unit, Instr* instr, std::pmr::vector<Instr*>& out);

}  // namespace tusk::ir
