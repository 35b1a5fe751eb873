#include <algorithm>
#include <functional>
#include <optional>
#include <utility>

#include "ir/cfg.h"
#include "ir/effects.h"
#include "ir/fold.h"
#include "opt/edit.h"
#include "opt/passes.h"

// Puts a Retain off until a release of the same value cancels it, or until something could free the
// value or see its count. A rehearsal puts off every Retain and changes nothing; the real run then
// puts off only those that the rehearsal saw cancelled on a hot path.
namespace tusk::opt {
namespace {

using namespace ir;

constexpr size_t kMaxPending = 12;
constexpr int kUnknownType = -1;

int typeOf(const Instr* tag) {
  return tag->isConst() ? static_cast<int>(tag->imm & 0xff) : kUnknownType;
}

struct Pending {
  Instr* payload;
  Instr* tag;
  Instr* retain;  // One of the instructions that this stands for.
  int type;       // The tag's low byte, if it is constant or has been tested.
  bool isAnchored;
  bool isStored = false;  // Memory holds the value on the strength of this count.

  // Whether PHP code could drop the value's last real count, after which nothing would free it.
  bool mayLoseOwner() const { return !isAnchored || isStored; }

  bool mayBe(const Instr* value) const {
    return value == payload || value->is(Op::Param) || value->is(Op::Select) ||
           value->is(Op::Rename);
  }

  bool mayBeString() const { return type == kUnknownType || type == kStringType; }

  // A guard between the two often makes the release's tag a constant. A merged tag needs that
  // proof, since a variable that has lost its value can keep its payload.
  bool isCancelledBy(const Instr& release) const {
    const Instr* releasedTag = release.args[1];
    if (release.args[0] != payload) return false;
    if (releasedTag == tag) return true;
    if (!releasedTag->isConst() || tag->isConst() || !mayBeCounted(releasedTag)) return false;
    return type == typeOf(releasedTag) || (type == kUnknownType && tag->is(Op::Load));
  }
};

using PendingList = std::vector<Pending>;

PendingList::iterator find(PendingList& list, const Instr* payload, const Instr* tag) {
  return std::ranges::find_if(list, [&](const Pending& pending) {
    return pending.payload == payload && pending.tag == tag;
  });
}

class Pairer {
 public:
  explicit Pairer(Unit& unit)
      : unit_{unit}, cfg_{unit.cfg()}, atEnd_(unit.blockIdLimit()), groups_{unit} {}

  bool run() {
    sweep();
    if (cancelled_.empty()) return false;
    for (const Instr* retain : cancelled_) groups_[groupOf(retain)].isWorthDelaying = true;
    isRehearsal_ = false;
    sweep();
    return true;
  }

 private:
  // Retains that meet at a join are put off together or not at all.
  struct Group {
    const Instr* parent = nullptr;
    bool isWorthDelaying = false;
  };

  const Instr* groupOf(const Instr* retain) {
    const Instr* root = retain;
    while (const Instr* parent = groups_.get(root).parent) root = parent;
    while (retain != root) retain = std::exchange(groups_[retain].parent, root);
    return root;
  }

  void unite(const Instr* retain, const Instr* other) {
    const Instr* root = groupOf(retain);
    const Instr* otherRoot = groupOf(other);
    if (isRehearsal_ && root != otherRoot) groups_[otherRoot].parent = root;
  }

  void sweep() {
    for (Block* block : cfg_.order()) {
      enter(*block);
      for (Instr* instr : block->instrs) {
        if (visit(instr) && !isRehearsal_) keep(instr);
      }
      if (!isRehearsal_) setInstrs(*block, out_);
      atEnd_[block->id] = pending_;
    }
  }

  void enter(Block& block) {
    pending_.clear();
    lastState_ = nullptr;
    const auto predecessors = cfg_.predecessors(&block);
    if (predecessors.size() == 1) {
      pending_ = atEnd_[predecessors[0]->id];
      if (const Instr* branch = branchInto(block, cfg_)) {
        learnType(*branch->args[0], branch->targets[0] == &block);
      }
    } else if (!predecessors.empty() && !cfg_.isLoopHeader(&block)) {
      join(block, predecessors);
    }
  }

  void join(const Block& block, std::span<Block* const> predecessors) {
    for (const Pending& pending : PendingList{atEnd_[predecessors[0]->id]}) {
      tryToCarry(block, pending.payload, pending.tag);
    }
    // A payload and its tag arrive in neighbouring parameters, unless the tag is always the same.
    for (size_t i = 0; i < block.params.size(); ++i) {
      if (i + 1 < block.params.size() && tryToCarry(block, block.params[i], block.params[i + 1]))
        continue;
      const PendingList& first = atEnd_[predecessors[0]->id];
      const auto passed =
          std::ranges::find(first, predecessors[0]->terminator()->args[i], &Pending::payload);
      if (passed != first.end()) tryToCarry(block, block.params[i], passed->tag);
    }
    if (isRehearsal_) return;
    for (Block* predecessor : predecessors) {
      for (const Pending& pending : atEnd_[predecessor->id]) {
        insertBeforeTerminator(*predecessor, newRetain(pending));
      }
    }
  }

  // Keeps a value of the join pending if it is, on every edge, either pending or uncounted.
  bool tryToCarry(const Block& join, Instr* payload, Instr* tag) {
    const auto predecessors = cfg_.predecessors(&join);
    const auto on = [&](const Block* predecessor, Instr* value) {
      if (value->block != &join) return value;
      return predecessor->terminator()
          ->args[std::ranges::find(join.params, value) - join.params.begin()];
    };
    const auto isCovered = [&](const Block* predecessor) {
      PendingList& list = atEnd_[predecessor->id];
      if (list.empty() && tag->block != &join) return false;
      return find(list, on(predecessor, payload), on(predecessor, tag)) != list.end() ||
             (tag->block == &join && tag->rep == Rep::Word && !mayBeCounted(on(predecessor, tag)));
    };
    if (pending_.size() == kMaxPending || !std::ranges::all_of(predecessors, isCovered))
      return false;

    std::optional<Pending> carried;
    for (const Block* predecessor : predecessors) {
      PendingList& list = atEnd_[predecessor->id];
      const auto found = find(list, on(predecessor, payload), on(predecessor, tag));
      if (found == list.end()) continue;
      if (!carried) carried = Pending{payload, tag, found->retain, found->type, true};
      carried->isAnchored &= found->isAnchored;
      carried->isStored |= found->isStored;
      if (carried->type != found->type) carried->type = kUnknownType;
      unite(carried->retain, found->retain);
      list.erase(found);
    }
    if (carried) pending_.push_back(*carried);
    return carried.has_value();
  }

  void learnType(const Instr& condition, bool isSet) {
    if (!condition.is(Op::Cmp) || condition.cond != (isSet ? Cond::Eq : Cond::Ne)) return;
    for (Pending& pending : pending_) {
      if (pending.tag == condition.args[0] && pending.type == kUnknownType) {
        pending.type = typeOf(condition.args[1]);
      }
    }
  }

  // Returns whether the instruction is still needed.
  bool visit(Instr* instr) {
    if (instr->is(Op::Retain)) return !delay(instr);
    if (pending_.empty()) return true;
    switch (instr->op) {
      case Op::ReleaseString:
        if (cancel(*instr)) return false;
        retainNow([](const Pending& pending) { return pending.mayBeString(); });
        return true;
      case Op::Release:
        if (!cancel(*instr)) break;
        if (static_cast<RootCheck>(instr->imm) == RootCheck::None) return false;
        if (!isRehearsal_) instr->op = Op::CheckRoot;
        [[fallthrough]];
      case Op::CheckRoot:
        // This one cannot leave in the middle of its opline, as a Resolve does in that case.
        retainNow(std::mem_fn(&Pending::mayLoseOwner));
        return true;
      case Op::Resolve:
        retainNow(std::mem_fn(&Pending::isStored));
        return true;
      case Op::Store:
        for (Pending& pending : pending_) {
          pending.isStored |= instr->width == Width::Bits64 && pending.mayBe(instr->args[1]);
        }
        return true;
      case Op::Guard:
      case Op::GuardNot:
        learnType(*instr->args[0], instr->is(Op::Guard));
        return true;
      case Op::Jump:
        if (!cfg_.isLoopHeader(instr->targets[0])) return true;
        break;
      default:
        const Effects effects = effectsOf(*instr);
        // Whatever lowers a count reads it. Raising one does not care what it is.
        if ((effects.reads & alias::Refcount) != 0) break;
        if (effects.mayBailOut) retainNow(std::mem_fn(&Pending::isStored));
        return true;
    }
    retainNow([](const Pending&) { return true; });
    return true;
  }

  bool delay(Instr* retain) {
    if (!isRehearsal_ && !groups_.get(groupOf(retain)).isWorthDelaying) return false;
    if (pending_.size() == kMaxPending) {
      const Instr* oldest = pending_.front().retain;
      retainNow([&](const Pending& pending) { return pending.retain == oldest; });
    }
    pending_.push_back(
        {retain->args[0], retain->args[1], retain, typeOf(retain->args[1]), retain->isAnchored});
    lastState_ = nullptr;
    return true;
  }

  bool cancel(const Instr& release) {
    for (size_t i = pending_.size(); i-- > 0;) {
      if (!pending_[i].isCancelledBy(release)) continue;
      if (isRehearsal_ && !release.block->cold) cancelled_.push_back(pending_[i].retain);
      pending_.erase(pending_.begin() + static_cast<ptrdiff_t>(i));
      lastState_ = nullptr;
      return true;
    }
    return false;
  }

  template <typename Predicate>
  void retainNow(Predicate isDue) {
    for (const Pending& pending : pending_) {
      if (!isRehearsal_ && isDue(pending)) out_.push_back(newRetain(pending));
    }
    std::erase_if(pending_, isDue);
    lastState_ = nullptr;
  }

  Instr* newRetain(const Pending& pending) {
    Instr* retain = unit_.newInstr(Op::Retain, {pending.payload, pending.tag});
    retain->origin = pending.retain->origin;
    return retain;
  }

  void keep(Instr* instr) {
    out_.push_back(instr);
    if (instr->state == nullptr || pending_.empty()) return;
    if (instr->state != lastState_) {
      lastState_ = instr->state;
      retains_.assign(lastState_->retains.begin(), lastState_->retains.end());
      for (const Pending& pending : pending_) retains_.push_back({pending.payload, pending.tag});
      lastExtendedState_ =
          unit_.newState(lastState_->stores, retains_, lastState_->token, lastState_->fixedStores);
    }
    instr->state = lastExtendedState_;
  }

  Unit& unit_;
  const Cfg& cfg_;
  bool isRehearsal_ = true;
  std::vector<PendingList> atEnd_;
  PendingList pending_;
  InstrTable<Group> groups_;
  std::vector<const Instr*> cancelled_;
  std::pmr::vector<Instr*> out_;
  std::vector<PendingRetain> retains_;
  const State* lastState_ = nullptr;
  State* lastExtendedState_ = nullptr;
};

}  // namespace

bool pairRefcounts(Unit& unit) { return Pairer{unit}.run(); }

}  // namespace tusk::opt
