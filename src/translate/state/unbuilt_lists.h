#pragma once

#include "translate/state/operands.h"

// A list that is made only to be taken apart, as in `[$a, $b] = [$b, $a]` or `[$q, $r] = divide()`,
// is kept as its elements. It is built after all wherever the engine could see it.
namespace tusk::translate {

// Translates the current opline if it makes, fills, reads or frees such a list. Otherwise builds
// the lists that cannot stay unbuilt across it, and returns false.
bool translateUnbuiltList(Env& env);

bool hasUnbuiltLists(const Env& env);
void buildLists(Env& env);

}  // namespace tusk::translate
