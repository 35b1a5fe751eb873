// A value that has been offered to the cycle collector stays among its roots until PHP code runs,
// so offering it again does nothing. Offering any other value may start the collector, which
// empties the roots, so only the last offer is remembered.
#include <optional>

#include "ir/cfg.h"
#include "ir/effects.h"
#include "opt/passes.h"

namespace tusk::opt {
namespace {

using namespace ir;

struct Offer {
  const Instr* payload;
  const Instr* tag;
  RootCheck kind;

  bool operator==(const Offer&) const = default;
};

std::optional<Offer> offerOf(const Instr& instr) {
  const auto kind = static_cast<RootCheck>(instr.imm);
  if ((!instr.is(Op::Release) && !instr.is(Op::CheckRoot)) || kind == RootCheck::None) return {};
  return Offer{instr.args[0], instr.args[1], kind};
}

// Returns whether the instruction is still needed.
bool visit(std::optional<Offer>& last, const Instr& instr) {
  if (instr.is(Op::CheckRoot) && last == offerOf(instr)) return false;
  const Effects effects = effectsOf(instr);
  // What is offered for a reference is its content, which a store can change.
  const bool changesContent =
      last && last->kind == RootCheck::ThroughReference && (effects.writes & alias::Reference) != 0;
  if (effects.mayRunPhp || changesContent) last = offerOf(instr);
  return true;
}

}  // namespace

void removeRootChecks(Unit& unit) {
  const Cfg& cfg = unit.cfg();
  std::vector<std::optional<Offer>> atEnd(unit.blockIdLimit());
  for (Block* block : cfg.order()) {
    std::optional<Offer>& last = atEnd[block->id];
    const auto predecessors = cfg.predecessors(block);
    if (!predecessors.empty() && !cfg.isLoopHeader(block)) last = atEnd[predecessors[0]->id];
    for (const Block* other : predecessors) {
      if (atEnd[other->id] != last) last.reset();
    }
    for (Instr*& instr : block->instrs) {
      if (!visit(last, *instr)) instr = nullptr;
    }
    std::erase(block->instrs, nullptr);
  }
}

}  // namespace tusk::opt
