#include "ir/unit.h"

#include <algorithm>
#include <bit>

#include "ir/cfg.h"

namespace tusk::ir {

Unit::Unit() = default;
Unit::~Unit() = default;

void Unit::addRoom(size_t bytes) {
  constexpr size_t kUsualBytes = 8192;
  bytes = std::max(bytes, kUsualBytes);
  room_ = {static_cast<std::byte*>(arena_.allocate(bytes)), bytes};
}

const Cfg& Unit::cfg() {
  if (cfg_ == nullptr || !cfg_->describes(*this)) cfg_ = std::make_unique<Cfg>(*this);
  return *cfg_;
}

Block* Unit::newBlock() {
  auto* block = new (allocate<Block>(1)) Block{&arena_};
  block->id = nextBlockId_++;
  blocks.push_back(block);
  return block;
}

Instr* Unit::newParam(Block& block, Rep rep) {
  Instr* param = newInstr(Op::Param);
  param->rep = rep;
  param->block = &block;
  block.params.push_back(param);
  return param;
}

State* Unit::newState(std::span<const Writeback> stores, std::span<const PendingRetain> retains,
                      uint64_t token, std::span<const FixedStore* const> fixedStores) {
  return new (allocate<State>(1)) State{copy(stores), fixedStores, copy(retains), token};
}

State* Unit::newSplitState(std::span<const Writeback> stores, uint64_t token) {
  const auto isFixed = [](const Writeback& store) {
    return store.base->has(Floating) && store.value->has(Floating);
  };
  const size_t fixedCount = std::ranges::count_if(stores, isFixed);
  const std::span fixed{allocate<const FixedStore*>(fixedCount), fixedCount};
  const std::span others{allocate<Writeback>(stores.size() - fixedCount),
                         stores.size() - fixedCount};
  auto nextFixed = fixed.begin();
  auto nextOther = others.begin();
  for (const Writeback& store : stores) {
    if (isFixed(store)) {
      *nextFixed++ = intern(store);
    } else {
      *nextOther++ = store;
    }
  }
  return new (allocate<State>(1)) State{others, fixed, {}, token};
}

const FixedStore* Unit::intern(const Writeback& store) {
  const uint64_t key = uint64_t{store.value->id} << 32 | static_cast<uint32_t>(store.offset);
  uint32_t& number = fixedStoreNumbers_.find(mixHash(0, key), [&](uint32_t other) {
    const Writeback& known = *fixedStores_[other];
    return known.value == store.value && known.offset == store.offset && known.base == store.base &&
           known.width == store.width;
  });
  if (number == HashIndex::kAbsent) {
    number = fixedStores_.size();
    fixedStores_.push_back(new (allocate<FixedStore>(1)) FixedStore{store, number});
  }
  return fixedStores_[number];
}

Instr* Unit::intern(Op op, int64_t bits) {
  uint32_t& number = constantNumbers_.find(mixHash(0, bits), [&](uint32_t other) {
    return constants_[other]->imm == bits && constants_[other]->is(op);
  });
  if (number == HashIndex::kAbsent) {
    number = constants_.size();
    constants_.emplace_back(newInstr(op))->imm = bits;
  }
  return constants_[number];
}

Instr* Unit::constantDouble(double value) {
  return intern(Op::ConstDouble, std::bit_cast<int64_t>(value));
}

Instr* Unit::framePointer() {
  if (framePointer_ == nullptr) framePointer_ = newInstr(Op::FramePointer);
  return framePointer_;
}

Instr* Unit::threadPointer() {
  if (threadPointer_ == nullptr) threadPointer_ = newInstr(Op::ThreadPointer);
  return threadPointer_;
}

}  // namespace tusk::ir
