#include <algorithm>

#include <utility>
#include "ir/effects.h"
#include "opt/edit.h"
#include "opt/passes.h"

// A call that writes nothing, such as the search for a key, gives the same result again until
// something writes what it reads.
namespace tusk::opt {
namespace {

using namespace ir;

constexpr size_t kMaxRemembered = 8;

using Calls = std::vector<Instr*>;

bool isQuery(const Instr& instr) {
  return instr.is(Op::Call) && instr.rep != Rep::None && !hasSideEffects(instr);
}

// Returns the earlier call that does the same, or else remembers this one.
Instr* findOrRemember(Calls& calls, Instr* call) {
  const auto same = std::ranges::find_if(calls, [&](const Instr* earlier) {
    return earlier->imm == call->imm && earlier->rep == call->rep &&
           earlier->reads == call->reads && std::ranges::equal(earlier->args, call->args);
  });
  if (same != calls.end()) return *same;
  if (calls.size() == kMaxRemembered) calls.erase(calls.begin());
  calls.push_back(call);
  return nullptr;
}

void sweep(Block& block, Calls& calls, Replacements& replacements) {
  for (size_t i = 0; i < block.instrs.size(); ++i) {
    Instr*& instr = block.instrs[i];
    // A second result must follow its own call.
    if (isQuery(*instr) && !block.instrs[i + 1]->is(Op::Second)) {
      if (Instr* earlier = findOrRemember(calls, instr))
        replacements.replace(std::exchange(instr, nullptr), earlier);
    } else if (!calls.empty()) {
      const AliasSet writes = effectsOf(*instr).writes;
      std::erase_if(calls, [&](const Instr* call) { return (call->reads & writes) != 0; });
    }
  }
  std::erase(block.instrs, nullptr);
}

}  // namespace

bool reuseCalls(Unit& unit) {
  const Cfg& cfg = unit.cfg();
  Replacements replacements{unit};
  std::vector<Calls> atEnd(unit.blockIdLimit());
  for (Block* block : cfg.order()) {
    Calls& calls = atEnd[block->id];
    const auto predecessors = cfg.predecessors(block);
    if (!predecessors.empty() && !cfg.isLoopHeader(block)) calls = atEnd[predecessors[0]->id];
    for (const Block* other : predecessors) {
      if (calls.empty()) break;
      const Calls& theirs = atEnd[other->id];
      std::erase_if(calls,
                    [&](Instr* call) { return std::ranges::find(theirs, call) == theirs.end(); });
    }
    sweep(*block, calls, replacements);
  }
  replacements.applyTo(unit);
  return !replacements.isEmpty();
}

}  // namespace tusk::opt
