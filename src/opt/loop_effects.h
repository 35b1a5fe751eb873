#pragma once

#include <vector>

#include "ir/cfg.h"
#include "ir/effects.h"

namespace tusk::opt {

// What a loop, with the loops inside it, may do.
struct LoopEffects {
  // The first few stores. The rest count among the writes.
  std::vector<const ir::Instr*> stores;
  ir::AliasSet writes = 0;
  ir::AliasSet hotWrites = 0;
  bool mayRunPhp = false;  // Only then is anything but a string freed.
  bool hasHotPhpCall = false;
  bool protectsLoads = false;

  bool mayWrite(const ir::Location& location) const;
};

// Indexed like the forest's loops.
std::vector<LoopEffects> effectsOfLoops(const ir::LoopForest& forest);

}  // namespace tusk::opt
