#include "opt/pipeline.h"

#include "ir/cfg.h"

namespace tusk::opt {

std::span<const std::string_view> passNames() { return {}; }

void optimize(ir::Unit& unit, const PipelineOptions&) {
  ir::removeUnreachableBlocks(unit);
  for (ir::Block* block : unit.blocks) block->hoistExit = nullptr;
}

}  // namespace tusk::opt
