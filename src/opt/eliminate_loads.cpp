#include <algorithm>
#include <ranges>

#include "ir/fold.h"
#include "opt/edit.h"
#include "opt/memory_merges.h"
#include "opt/passes.h"
#include "opt/value_numbering.h"

// Follows what a bounded number of locations hold, replaces loads of them, and drops stores that
// change nothing. One sweep is enough, because a loop's effects are known before it is entered.
namespace tusk::opt {
namespace {

using namespace ir;

constexpr size_t kMaxCells = 40;
// One load may cost this many parameters in a row.
constexpr int kMaxMergeDepth = 6;

struct Cell {
  Location location;
  Content content;
  // The content, where facts about it were known before a join.
  Instr* constant = nullptr;
  // A cold predecessor would have to load this, and its base may be dead by now. That is safe only
  // once the join is sure to touch the base anyway.
  bool isProvisional = false;

  Content best() const { return constant != nullptr ? Content{constant} : content; }
};

using Memory = std::vector<Cell>;

// Predecessors mostly list the same cells in the same order, so the search starts at `hint`.
const Cell* findExactly(const Memory& memory, const Location& location, size_t hint = 0) {
  const auto matches = [&](const Cell& cell) {
    return cell.location.sameBytes(location) && cell.location.classes == location.classes;
  };
  if (hint < memory.size() && matches(memory[hint])) return &memory[hint];
  const auto found = std::ranges::find_if(memory, matches);
  return found == memory.end() ? nullptr : &*found;
}

const Instr* withoutCast(const Instr* value) {
  return value->is(Op::DoubleToBits) || value->is(Op::BitsToDouble) ? value->args[0] : value;
}

bool haveSameLowBytes(const Instr* a, const Instr* b, int bytes) {
  if (a->isConst() && b->isConst()) return ((a->imm ^ b->imm) & maskOfBytes(bytes)) == 0;
  return withoutCast(a) == withoutCast(b);
}

class LoadEliminator {
 public:
  LoadEliminator(Unit& unit, bool numbersValues)
      : unit_{unit},
        cfg_{unit.cfg()},
        forest_{unit, cfg_},
        loopEffects_{effectsOfLoops(forest_)},
        numbering_{unit, cfg_, forest_, loopEffects_, numbersValues},
        merges_{unit, cfg_},
        atEnd_(unit.blockIdLimit()),
        carried_(forest_.loops().size()) {}

  void run() {
    for (Block* block : cfg_.order()) {
      numbering_.enter(*block);
      enter(*block);
      for (Instr* instr : block->instrs) {
        if (numbering_.visit(instr, out_) && visit(instr)) out_.push_back(instr);
      }
      setInstrs(*block, out_);
      numbering_.leave(*block);
      leave(*block);
    }
    merges_.completeJumps();
  }

 private:
  struct Snapshot {
    Memory memory;
    size_t readers = 0;
  };

  void enter(Block& block) {
    const auto predecessors = cfg_.forwardPredecessors(&block);
    memory_.clear();
    if (predecessors.size() > 1) {
      join(block, predecessors);
    } else if (!predecessors.empty()) {
      Snapshot& before = atEnd_[predecessors[0]->id];
      memory_ = before.readers == 1 ? std::move(before.memory) : before.memory;
    }
    for (const Block* predecessor : predecessors) {
      Snapshot& before = atEnd_[predecessor->id];
      if (--before.readers == 0) before.memory = Memory{};
    }
    if (cfg_.isLoopHeader(&block)) enterLoop(*forest_.loopOf(&block));
  }

  void join(Block& block, std::span<Block* const> predecessors) {
    const auto hot = std::ranges::find(predecessors, false, &Block::cold);
    const Block* model = hot == predecessors.end() ? predecessors.front() : *hot;
    const Memory& cells = atEnd_[model->id].memory;
    for (size_t i = 0; i < cells.size(); ++i) {
      const Cell& cell = cells[i];
      Cell joined = cell;
      bool differs = false;
      inputs_.clear();
      for (const Block* predecessor : predecessors) {
        const Cell* other = findExactly(atEnd_[predecessor->id].memory, cell.location, i);
        if (other == nullptr && !predecessor->cold) break;
        inputs_.push_back(other != nullptr ? other->best() : Content{});
        differs |= other == nullptr || other->content != cell.content;
        if (other == nullptr || other->constant != cell.constant) joined.constant = nullptr;
      }
      if (inputs_.size() != predecessors.size()) continue;
      if (differs && joined.constant != nullptr) {
        joined.content = joined.best();
      } else if (differs && !mergeInputs(block, joined)) {
        continue;
      }
      memory_.push_back(joined);
    }
  }

  bool mergeInputs(Block& join, Cell& cell) {
    if (join.cold || cfg_.isLoopHeader(&join)) return false;
    const Instr* base = cell.location.base;
    for (const Content& input : inputs_) {
      if (merges_.depthOf(input) >= kMaxMergeDepth) return false;
      if (input != Content{} || isAlwaysReadable(cell.location)) continue;
      if (!isStructured(cell.location.classes) || base->has(Floating) ||
          !cfg_.dominates(base->block, &join)) {
        return false;
      }
      cell.isProvisional = hasProvisional_ = true;
    }
    cell.content = merges_.add(join, cell.location);
    for (size_t i = 0; i < inputs_.size(); ++i) merges_.setInput(cell.content, i, inputs_[i]);
    return true;
  }

  void enterLoop(const Loop& loop) {
    size_t kept = 0;
    for (Cell& cell : memory_) {
      if (survivesLoop(cell, loop)) memory_[kept++] = cell;
    }
    memory_.resize(kept);
  }

  // A cell that the loop changes in plain sight, or only on cold paths, is carried in a parameter.
  bool survivesLoop(Cell& cell, const Loop& loop) {
    const LoopEffects& effects = loopEffects_[loop.index];
    const Location& location = cell.location;
    if ((effects.hotWrites & location.classes) != 0) return false;
    bool changes = (effects.writes & location.classes) != 0;
    const Instr* held = cell.best().value;
    for (const Instr* store : effects.stores) {
      Location target = locationOf(*store);
      target.base = numbering_.resolve(target.base);
      if (!mayOverlap(target, location)) continue;
      const bool isAligned = target.offset == location.offset && target.bytes == location.bytes &&
                             (target.base == location.base ||
                              (target.classes == location.classes && isStructured(target.classes)));
      if (isAligned && held != nullptr && haveSameLowBytes(held, store->args[1], location.bytes)) {
        continue;
      }
      if (!target.sameBytes(location) && !store->block->cold) return false;
      changes = true;
    }
    if (!changes) return true;

    const bool canReload =
        isAlwaysReadable(location) || (isStructured(location.classes) && !effects.mayRunPhp);
    if (!canReload || cfg_.forwardPredecessors(loop.header).size() != 1) return false;
    const Content carried = merges_.add(*loop.header, location);
    merges_.setInput(carried, 0, cell.best());
    carried_[loop.index].push_back(carried);
    cell = {location, carried};
    return true;
  }

  void leave(const Block& block) {
    dropProvisional();
    if (block.terminator()->is(Op::Jump)) {
      noteConstants();
      const Block* target = block.successors().front();
      if (cfg_.dominates(target, &block)) return closeLoop(block, *forest_.loopOf(target));
    }
    if (!block.successors().empty())
      atEnd_[block.id] = {std::move(memory_), block.successors().size()};
  }

  void noteConstants() {
    for (Cell& cell : memory_) {
      if (cell.content.value == nullptr || cell.constant != nullptr) continue;
      Instr* value = numbering_.refine(cell.content.value, cell.location.bytes);
      if (value->isConst()) cell.constant = value;
    }
  }

  void closeLoop(const Block& latch, const Loop& loop) {
    if (carried_[loop.index].empty()) return;
    const auto predecessors = cfg_.predecessors(loop.header);
    const size_t index = std::ranges::find(predecessors, &latch) - predecessors.begin();
    for (const Content& carried : carried_[loop.index]) {
      if (const Cell* cell = findExactly(memory_, merges_.locationOf(carried))) {
        merges_.setInput(carried, index, cell->best());
      }
    }
  }

  // Returns whether the instruction is still needed.
  bool visit(Instr* instr) {
    if (instr->is(Op::Load))
      return instr->reads == alias::Immutable || isVolatile(*instr) || visitLoad(instr);
    if (instr->is(Op::Store)) return visitStore(*instr);
    const Effects effects = effectsOf(*instr);
    if (protectsLoads(*instr)) dropProvisional();
    if (effects.writes != 0) {
      std::erase_if(
          memory_, [&](const Cell& cell) { return (cell.location.classes & effects.writes) != 0; });
    }
    return true;
  }

  bool visitLoad(Instr* load) {
    const Location location = locationOf(*load);
    confirm(location);
    for (const Cell& cell : memory_ | std::views::reverse) {
      if (!cell.location.startsWith(location)) continue;
      const Content content = cell.best();
      Instr* value = content.value != nullptr ? numbering_.refine(content.value, location.bytes)
                                              : merges_.paramOf(content, load->rep);
      const bool isExtended = content.value == nullptr && cell.location.bytes == location.bytes &&
                              load->width != Width::Signed32;
      numbering_.replace(load, emitLoadedValue(unit_, value, load->rep,
                                               isExtended ? Width::Bits64 : load->width, out_));
      return false;
    }
    remember(location, load);
    return true;
  }

  bool visitStore(const Instr& store) {
    const Location location = locationOf(store);
    const bool isTracked = !isVolatile(store) && store.writes != 0;
    confirm(location);
    if (isTracked && holds(location, store.args[1])) return false;
    std::erase_if(memory_, [&](const Cell& cell) { return mayOverlap(cell.location, location); });
    if (isTracked) remember(location, store.args[1]);
    return true;
  }

  bool holds(const Location& location, const Instr* value) {
    return std::ranges::any_of(memory_, [&](const Cell& cell) {
      if (!cell.location.startsWith(location)) return false;
      Instr* held = cell.best().value;
      return held != nullptr &&
             haveSameLowBytes(numbering_.refine(held, location.bytes), value, location.bytes);
    });
  }

  void remember(const Location& location, Instr* value) {
    if (memory_.size() == kMaxCells)
      memory_.erase(memory_.begin(), memory_.begin() + kMaxCells / 4);
    memory_.push_back({location, {value}});
  }

  // An access shows that a structure is alive, and reaches at least this far.
  void confirm(const Location& accessed) {
    if (!hasProvisional_) return;
    for (Cell& cell : memory_) {
      if (cell.location.base == accessed.base && cell.location.offset <= accessed.offset) {
        cell.isProvisional = false;
      }
    }
  }

  void dropProvisional() {
    if (hasProvisional_)
      std::erase_if(memory_, [](const Cell& cell) { return cell.isProvisional; });
    hasProvisional_ = false;
  }

  Unit& unit_;
  const Cfg& cfg_;
  const LoopForest forest_;
  const std::vector<LoopEffects> loopEffects_;
  ValueNumbering numbering_;
  MemoryMerges merges_;
  std::vector<Snapshot> atEnd_;
  std::vector<std::vector<Content>> carried_;  // By loop.
  Memory memory_;
  bool hasProvisional_ = false;
  std::vector<Content> inputs_;
  std::pmr::vector<Instr*> out_;
};

}  // namespace

void eliminateLoads(Unit& unit, bool numbersValues) { LoadEliminator{unit, numbersValues}.run(); }

}  // namespace tusk::opt
