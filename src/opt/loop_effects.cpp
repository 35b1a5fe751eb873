#include "opt/loop_effects.h"

#include <algorithm>

#include "opt/edit.h"

namespace tusk::opt {
namespace {

using namespace ir;

constexpr size_t kMaxListedStores = 96;

void addInstr(LoopEffects& loop, const Instr& instr) {
  if (instr.is(Op::Store) && loop.stores.size() < kMaxListedStores) {
    loop.stores.push_back(&instr);
    return;
  }
  const Effects effects = effectsOf(instr);
  const bool isHot = !instr.block->cold;
  loop.writes |= effects.writes;
  if (isHot) loop.hotWrites |= effects.writes;
  loop.mayRunPhp |= effects.mayRunPhp;
  loop.hasHotPhpCall |= isHot && instr.is(Op::CallPhp);
  loop.protectsLoads |= protectsLoads(instr);
}

void addInnerLoop(LoopEffects& loop, const LoopEffects& inner) {
  for (const Instr* store : inner.stores) addInstr(loop, *store);
  loop.writes |= inner.writes;
  loop.hotWrites |= inner.hotWrites;
  loop.mayRunPhp |= inner.mayRunPhp;
  loop.hasHotPhpCall |= inner.hasHotPhpCall;
  loop.protectsLoads |= inner.protectsLoads;
}

}  // namespace

bool LoopEffects::mayWrite(const Location& location) const {
  return (writes & location.classes) != 0 || std::ranges::any_of(stores, [&](const Instr* store) {
           return mayOverlap(locationOf(*store), location);
         });
}

std::vector<LoopEffects> effectsOfLoops(const LoopForest& forest) {
  std::vector<LoopEffects> effects(forest.loops().size());
  for (const Loop& loop : forest.loops()) {
    for (const Block* block : loop.members) {
      if (const Loop* inner = forest.loopOf(block); inner != &loop) {
        addInnerLoop(effects[loop.index], effects[inner->index]);
      } else {
        for (const Instr* instr : block->instrs) addInstr(effects[loop.index], *instr);
      }
    }
  }
  return effects;
}

}  // namespace tusk::opt
