#include "opt/edit.h"
#include "opt/passes.h"
#include "opt/value_numbering.h"

namespace tusk::opt {

using namespace ir;

void numberValues(Unit& unit) {
  const Cfg& cfg = unit.cfg();
  const LoopForest forest{unit, cfg};
  const std::vector<LoopEffects> loopEffects = effectsOfLoops(forest);
  ValueNumbering numbering{unit, cfg, forest, loopEffects, true};
  std::pmr::vector<Instr*> out;
  for (Block* block : cfg.order()) {
    numbering.enter(*block);
    for (Instr* instr : block->instrs) {
      if (numbering.visit(instr, out)) out.push_back(instr);
    }
    setInstrs(*block, out);
    numbering.leave(*block);
  }
}

}  // namespace tusk::opt
