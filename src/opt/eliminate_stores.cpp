#include <algorithm>
#include <ranges>

#include "ir/cfg.h"
#include "ir/effects.h"
#include "opt/edit.h"
#include "opt/passes.h"

// Walks backwards, knowing which locations will be overwritten before anything but an exit reads
// them. A store to one of them goes, and each of those exits does it instead. Such exits are never
// past a join, so the store is the last one to its location on every path to them.
namespace tusk::opt {
namespace {

using namespace ir;

constexpr size_t kMaxLocations = 32;
constexpr size_t kMaxExitsPerStore = 12;
// The runtime writes back only payloads and tags.
constexpr int kNarrowestWriteback = 4;

struct Overwrite {
  Location location;
  size_t laterExits;  // How many of Future::exits come after the overwriting store.
};

struct Future {
  std::vector<Overwrite> overwrites;
  std::vector<Instr*> exits;  // The latest first.

  bool hasExitBefore(const Overwrite& overwrite) const {
    return overwrite.laterExits < exits.size();
  }

  void keepOnlyThoseWithoutExits() {
    std::erase_if(overwrites, [&](const Overwrite& overwrite) { return hasExitBefore(overwrite); });
    for (Overwrite& overwrite : overwrites) overwrite.laterExits = 0;
    exits.clear();
  }
};

// Such a block, under a branch, is as good as a guard.
bool onlyExits(const Block& block) {
  return block.terminator()->is(Op::Exit) &&
         std::all_of(block.instrs.begin(), block.instrs.end() - 1,
                     [](const Instr* instr) { return instr->has(Pure) && !instr->has(Exits); });
}

class StoreEliminator {
 public:
  explicit StoreEliminator(Unit& unit)
      : unit_{unit}, cfg_{unit.cfg()}, atStart_(unit.blockIdLimit()) {}

  void run() {
    for (Block* block : cfg_.order() | std::views::reverse) {
      future_ = futureAfter(*block);
      for (Instr*& instr : block->instrs | std::views::reverse) {
        if (!visit(instr)) instr = nullptr;
      }
      std::erase(block->instrs, nullptr);
      if (cfg_.predecessors(block).size() > 1) future_.keepOnlyThoseWithoutExits();
      if (!future_.overwrites.empty()) atStart_[block->id] = std::move(future_);
    }
  }

 private:
  // The header that a back edge leads to has not been seen yet, and so promises nothing.
  Future futureAfter(const Block& block) {
    const auto successors = block.successors();
    if (successors.size() == 1) {
      Future& next = atStart_[successors[0]->id];
      return cfg_.predecessors(successors[0]).size() == 1 ? std::move(next) : next;
    }
    if (successors.size() != 2) return {};
    for (int side : {0, 1}) {
      if (!onlyExits(*successors[side])) continue;
      Future future = std::move(atStart_[successors[1 - side]->id]);
      future.exits.push_back(successors[side]->terminator());
      return future;
    }
    Future future = std::move(atStart_[successors[0]->id]);
    Future other = std::move(atStart_[successors[1]->id]);
    future.keepOnlyThoseWithoutExits();
    other.keepOnlyThoseWithoutExits();
    std::erase_if(future.overwrites, [&](const Overwrite& mine) {
      return std::ranges::none_of(other.overwrites, [&](const Overwrite& theirs) {
        return theirs.location.covers(mine.location);
      });
    });
    return future;
  }

  template <typename Predicate>
  void forget(Predicate predicate) {
    std::erase_if(future_.overwrites, predicate);
  }

  // Returns whether the instruction is still needed.
  bool visit(Instr* instr) {
    if (instr->is(Op::Store)) return visitStore(*instr);
    if (future_.overwrites.empty()) return true;
    if (instr->has(Exits)) {
      future_.exits.push_back(instr);
      forget([&](const Overwrite& overwrite) {
        return future_.exits.size() - overwrite.laterExits > kMaxExitsPerStore;
      });
    } else if (instr->is(Op::Load)) {
      forget([&](const Overwrite& overwrite) {
        return mayOverlap(overwrite.location, locationOf(*instr));
      });
    } else if (const Effects effects = effectsOf(*instr); (effects.reads | effects.writes) != 0) {
      forget([&](const Overwrite& overwrite) {
        const AliasSet classes = overwrite.location.classes;
        return (classes & effects.reads) != 0 ||
               ((classes & effects.writes) != 0 && future_.hasExitBefore(overwrite));
      });
    }
    return true;
  }

  bool visitStore(const Instr& store) {
    const Location location = locationOf(store);
    const bool isTracked = !isVolatile(store) && store.writes != 0;
    const auto later = std::ranges::find_if(future_.overwrites, [&](const Overwrite& overwrite) {
      return overwrite.location.covers(location) && overwrite.location.classes == location.classes;
    });
    const bool isDead = isTracked && later != future_.overwrites.end() &&
                        (location.bytes >= kNarrowestWriteback || !future_.hasExitBefore(*later));
    if (isDead) {
      for (Instr* exit : std::span{future_.exits}.subspan(later->laterExits))
        sinkInto(*exit, store);
    }
    // An earlier store, done at one of the exits, would wrongly land on top of this one.
    forget([&](const Overwrite& overwrite) {
      return location.covers(overwrite.location) ||
             (future_.hasExitBefore(overwrite) && mayOverlap(overwrite.location, location));
    });
    if (isTracked) {
      if (future_.overwrites.size() == kMaxLocations)
        future_.overwrites.erase(future_.overwrites.begin());
      future_.overwrites.push_back({location, future_.exits.size()});
    }
    return !isDead;
  }

  void sinkInto(Instr& exit, const Instr& store) {
    const State& state = *exit.state;
    stores_.assign({{store.args[0], store.args[1], static_cast<int32_t>(store.imm), store.width}});
    stores_.insert(stores_.end(), state.stores.begin(), state.stores.end());
    exit.state = unit_.newState(stores_, state.retains, state.token, state.fixedStores);
  }

  Unit& unit_;
  const Cfg& cfg_;
  std::vector<Future> atStart_;
  Future future_;
  std::vector<Writeback> stores_;
};

}  // namespace

void eliminateStores(Unit& unit) { StoreEliminator{unit}.run(); }

}  // namespace tusk::opt
