#include "translate/state/join.h"

#include <algorithm>
#include <stdexcept>

namespace tusk::translate {
namespace {

class Merger {
 public:
  Merger(Builder& b, std::vector<Path>& paths)
      : b_{b}, paths_{paths}, block_{b.unit().newBlock()}, args_(paths.size()) {}

  VmState run() {
    merged_.stack = paths_.front().state.stack;
    mergeStackTops();
    mergeHeaders();
    for (const Slot& slot : slotsOfAnyPath()) mergeSlot(slot);
    block_->weight = 0;
    block_->cold = true;
    for (size_t i = 0; i < paths_.size(); ++i) {
      block_->weight += paths_[i].block->weight;
      block_->cold &= paths_[i].block->cold;
      b_.setBlock(paths_[i].block);
      b_.jump(block_, args_[i]);
    }
    b_.setBlock(block_);
    return std::move(merged_);
  }

 private:
  // The value that `get` finds on every path, or null.
  template <typename Get>
  Instr* common(Get get) {
    Instr* first = get(paths_.front().state);
    const auto agrees = [&](Path& path) { return get(path.state) == first; };
    return std::ranges::all_of(paths_, agrees) ? first : nullptr;
  }

  void mergeStackTops() {
    merged_.top = paths_.front().state.top;
    merged_.top.room = common([](VmState& state) { return state.top.room; });
    merged_.storedTop = common([](VmState& state) { return state.storedTop; });
    if (common([](VmState& state) { return state.top.address; }) != nullptr) return;
    for (Path& path : paths_) {
      Instr* top = path.state.top.address;
      b_.setBlock(path.block);
      if (top != nullptr && top != path.state.storedTop) {
        b_.store(field::kStackTop, top);
      }
    }
    merged_.top = {};
    merged_.storedTop = nullptr;
  }

  void mergeHeaders() {
    merged_.storedCurrent = common([](VmState& state) { return state.storedCurrent; });
    for (const Path& path : paths_) {
      if (!merged_.hasFramesOf(path.state)) throw std::logic_error{"paths meet with other frames"};
      merged_.mayBeExposed |= path.state.mayBeExposed;
      merged_.highestCurrent = std::max(merged_.highestCurrent, path.state.highestCurrent);
      for (size_t depth = 0; depth < merged_.stack.size(); ++depth) {
        StackEntry& entry = merged_.stack[depth];
        const StackEntry& other = path.state.stack[depth];
        entry.selfType = entry.selfType | other.selfType;
        for (size_t word = 0; word < entry.stored.size(); ++word) {
          if (entry.stored[word] != other.stored[word]) entry.stored[word] = nullptr;
        }
      }
    }
  }

  std::vector<Slot> slotsOfAnyPath() {
    VmState all;
    all.slots = paths_.front().state.slots;
    for (const Path& path : paths_) {
      for (const Slot& slot : path.state.slots) {
        if (slot.isDirty() && all.find(slot.depth, slot.offset) == nullptr)
          all.slots.push_back(slot);
      }
    }
    return std::move(all.slots);
  }

  // A path that knows nothing of a slot has it in memory, or has no more use for it.
  static Slot& slotOn(Path& path, const Slot& like) {
    if (Slot* known = path.state.find(like.depth, like.offset)) return *known;
    Slot& added = path.state.slots.emplace_back(Slot{like.depth, like.offset, {}, {}});
    added.bare = like.bare;
    added.width = like.width;
    added.value.type = like.bare                  ? types::Long
                       : path.state.isLocal(like) ? types::Stored
                                                  : types::Any;
    return added;
  }

  void mergeSlot(const Slot& like) {
    Slot merged = slotOn(paths_.front(), like);
    merged.stale = merged.inMemory();
    double dirtyWeight = 0;
    double unloadedWeight = 0;
    bool garbage = false;
    bool sameShape = true;
    for (Path& path : paths_) {
      const Slot& slot = slotOn(path, like);
      merged.value.type = merged.value.type | slot.value.type;
      merged.stale = merged.stale | slot.inMemory();
      garbage |= slot.inMemory().isEmpty();
      merged.payloadDirty |= slot.payloadDirty;
      merged.tagDirty |= slot.tagDirty;
      sameShape &= slot.bare == merged.bare;
      if (slot.value.payload != merged.value.payload) merged.value.payload = nullptr;
      if (slot.value.tag != merged.value.tag) merged.value.tag = nullptr;
      if (slot.value.literal != merged.value.literal) merged.value.literal = nullptr;
      if (slot.isDirty()) dirtyWeight += path.block->weight;
      if (slot.value.payload == nullptr) unloadedWeight += path.block->weight;
    }
    // Garbage may look counted, and then is no tag that a later store could rely on.
    if (garbage) merged.stale = merged.stale.mayBe(types::Counted) ? types::Stored : Type{};
    if (merged.value.payload == nullptr) merged.value.target = field::kAnywhere;

    const bool complete =
        merged.value.payload != nullptr && (merged.bare || merged.value.tag != nullptr);
    const bool worthRegisters =
        dirtyWeight > unloadedWeight && (!merged_.isLocal(merged) || merged.value.type.isSingle() ||
                                         merged.value.type.is(types::Bool));
    if (merged.isDirty() && !complete && sameShape && worthRegisters) {
      passAsParameters(merged);
    } else if (merged.isDirty() && (!complete || !sameShape)) {
      for (Path& path : paths_) {
        b_.setBlock(path.block);
        path.state.flush(b_, slotOn(path, like));
      }
      merged.payloadDirty = merged.tagDirty = false;
    }
    const bool isDouble =
        merged.value.payload != nullptr && merged.value.payload->rep == ir::Rep::Double;
    if (!merged.isDirty() && isDouble != merged.value.type.is(types::Double))
      merged.value.payload = nullptr;
    if (sameShape && (merged.isDirty() || !types::Stored.is(merged.value.type))) {
      merged_.slots.push_back(merged);
    }
  }

  void passAsParameters(Slot& merged) {
    const bool isDouble = merged.value.type.is(types::Double);
    if (merged.value.type.is(types::TagOnly)) merged.value.payload = b_.constant(0);
    if (!merged.bare && tagOf(merged.value.type) >= 0) {
      merged.value.tag = b_.constant(tagOf(merged.value.type));
    }
    const bool passPayload = merged.value.payload == nullptr;
    const bool passTag = merged.value.tag == nullptr && !merged.bare;
    for (size_t i = 0; i < paths_.size(); ++i) {
      b_.setBlock(paths_[i].block);
      Slot& slot = slotOn(paths_[i], merged);
      paths_[i].state.load(b_, slot);
      if (passPayload) args_[i].push_back(isDouble ? slot.value.payload : wordOf(b_, slot.value));
      if (passTag) args_[i].push_back(slot.value.tag);
    }
    if (passPayload) {
      merged.value.payload =
          b_.unit().newParam(*block_, isDouble ? ir::Rep::Double : ir::Rep::Word);
    }
    if (passTag) merged.value.tag = b_.unit().newParam(*block_, ir::Rep::Word);
  }

  Builder& b_;
  std::vector<Path>& paths_;
  ir::Block* block_;
  std::vector<std::vector<Instr*>> args_;
  VmState merged_;
};

}  // namespace

VmState mergePaths(Builder& b, std::vector<Path>& paths) {
  if (paths.size() > 1) return Merger{b, paths}.run();
  b.setBlock(paths.front().block);
  return std::move(paths.front().state);
}

}  // namespace tusk::translate
