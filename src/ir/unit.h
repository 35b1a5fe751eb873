#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

#include "ir/alias.h"
#include "ir/hash_index.h"
#include "ir/opcodes.h"

namespace tusk::ir {

struct Block;
class Cfg;
struct Instr;

// A store that compiled code has put off until the engine needs to see it.
struct Writeback {
  Instr* base;
  Instr* value;
  int32_t offset;
  Width width;
};

// A write-back of floating values. Most are such, and no pass has anything to do with them, so a
// unit has each of them once.
struct FixedStore : Writeback {
  uint32_t id;  // Dense in its unit.
};

// A Retain that has been put off in the same way.
struct PendingRetain {
  Instr* payload;
  Instr* tag;
};

// What must be done, in this order, before the engine may look at the VM. Instructions share
// states, so a pass that changes one for a single instruction copies it first.
struct State {
  std::span<Writeback> stores;
  std::span<const FixedStore* const> fixedStores;
  std::span<PendingRetain> retains;
  uint64_t token = 0;  // Tells the runtime where and why; opaque to the IR.
};

// An instruction, and the SSA value that it defines.
struct Instr {
  Op op = Op::Const;
  Rep rep = Rep::None;
  Width width = Width::Bits64;
  Cond cond = Cond::Eq;
  AliasSet reads = 0;
  AliasSet writes = 0;
  Power power = Power::None;
  // On a Retain: a variable that no other code can change holds the value too.
  bool isAnchored = false;
  // On a guard or branch: no load is made safe by it (it compares PHP's numbers, say).
  bool protectsNothing = false;
  // On a Release: its slow path always comes back, so several may take its place.
  bool stays = false;
  uint32_t id = 0;      // Dense in its unit, for side tables.
  uint32_t origin = 0;  // The source position that it came from; opaque to the IR.
  int64_t imm = 0;
  std::span<Instr*> args;
  std::span<Block*> targets;
  State* state = nullptr;      // Present exactly if the opcode has Exits or Syncs.
  Block* block = nullptr;      // Null for floating values.
  const char* name = nullptr;  // What imm stands for, in dumps.

  bool is(Op other) const { return op == other; }
  bool has(int flags) const { return (infoOf(op).flags & flags) != 0; }
  // Whether it may have a Second.
  bool isCall() const { return op >= Op::Call && op <= Op::Virtual; }
  bool isConst() const { return op == Op::Const; }
  bool isConst(int64_t value) const { return op == Op::Const && imm == value; }
};

struct Block {
  explicit Block(std::pmr::memory_resource* arena) : params{arena}, instrs{arena} {}

  uint32_t id = 0;    // Dense in its unit, for side tables.
  double weight = 1;  // Expected executions, relative to the unit's other blocks.
  bool cold = false;  // Goes to the cold area, and costs the hot path no registers.
  std::pmr::vector<Instr*> params;
  std::pmr::vector<Instr*> instrs;  // The last one, and no other, is a terminator.
  // On a block that jumps to a loop's header from outside: an exit that is valid just before that
  // jump, for guards that are hoisted out of the loop. Optional; it keeps no value alive once
  // loop-invariant motion has run and cleared it.
  State* hoistExit = nullptr;

  Instr* terminator() const { return instrs.back(); }
  std::span<Block*> successors() const { return terminator()->targets; }
};

// One translation's control-flow graph, which is reducible. Owns everything in it.
class Unit {
 public:
  Unit();
  ~Unit();
  Unit(const Unit&) = delete;
  Unit& operator=(const Unit&) = delete;

  // The entry comes first and has no predecessor. After block layout, this is the code's order.
  std::vector<Block*> blocks;

  Block* entry() const { return blocks.front(); }
  uint32_t instrIdLimit() const { return nextInstrId_; }
  uint32_t blockIdLimit() const { return nextBlockId_; }

  uint32_t fixedStoreIdLimit() const { return fixedStores_.size(); }
  // Made anew only if an edge has changed. The reference lasts until the next call.
  const Cfg& cfg();

  // Appends an empty block to `blocks`.
  Block* newBlock();
  // The new instruction is in no block yet. Its rep is the table's, or Word where that says Any.
  Instr* newInstr(Op op, std::span<Instr* const> args) {
    const Rep rep = infoOf(op).result == Rep::Any ? Rep::Word : infoOf(op).result;
    auto* instr = new (allocate<Instr>(1)) Instr;
    instr->op = op;
    instr->rep = rep;
    instr->id = nextInstrId_++;
    instr->args = copy(args);
    return instr;
  }
  Instr* newInstr(Op op, std::initializer_list<Instr*> args = {}) {
    return newInstr(op, std::span{args.begin(), args.size()});
  }
  Instr* newParam(Block& block, Rep rep);
  State* newState(std::span<const Writeback> stores, std::span<const PendingRetain> retains,
                  uint64_t token, std::span<const FixedStore* const> fixedStores = {});
  // For stores that do not overlap, so that it can set the fixed ones apart.
  State* newSplitState(std::span<const Writeback> stores, uint64_t token);

  // Floating values are interned, so equal ones are the same pointer.
  Instr* constant(int64_t value) {
    Instr*& recent = recentConstants_[static_cast<uint64_t>(value) % recentConstants_.size()];
    return recent != nullptr && recent->imm == value ? recent : recent = intern(Op::Const, value);
  }
  Instr* constantDouble(double value);
  Instr* framePointer();
  Instr* threadPointer();

  template <typename T>
  std::span<T> copy(std::span<const T> items) {
    T* first = allocate<T>(items.size());
    // Most have one or two items, for which memcpy is slow.
    for (T* next = first; const T& item : items) new (next++) T{item};
    return {first, items.size()};
  }

 private:
  template <typename T>
  T* allocate(size_t count) {
    const size_t bytes = (count * sizeof(std::array<T, 1>) + 7) & ~size_t{7};
    if (bytes > room_.size()) [[unlikely]] {
      addRoom(bytes);
    }
    return reinterpret_cast<T*>(std::exchange(room_, room_.subspan(bytes)).data());
  }
  void addRoom(size_t bytes);
  Instr* intern(Op op, int64_t bits);
  const FixedStore* intern(const Writeback& store);

  std::pmr::monotonic_buffer_resource arena_{size_t{64} << 10};
  std::span<std::byte> room_;  // A piece of the arena.
  std::unique_ptr<Cfg> cfg_;
  std::array<Instr*, 61> recentConstants_{};
  std::vector<Instr*> constants_;
  HashIndex constantNumbers_;
  std::vector<const FixedStore*> fixedStores_;
  HashIndex fixedStoreNumbers_;
  Instr* framePointer_ = nullptr;
  Instr* threadPointer_ = nullptr;
  uint32_t nextInstrId_ = 0;
  uint32_t nextBlockId_ = 0;
};

// The Virtual that the value is, or is the Second of; else null.
inline const Instr* virtualOf(const Instr* value) {
  if (value->is(Op::Second)) value = value->args[0];
  return value->is(Op::Virtual) ? value : nullptr;
}

// Calls `visit` with a reference to each value that a state uses, but for its fixed stores.
template <typename Visit>
void forEachUse(State& state, Visit visit) {
  for (Writeback& store : state.stores) {
    visit(store.base);
    visit(store.value);
  }
  for (PendingRetain& retain : state.retains) {
    visit(retain.payload);
    visit(retain.tag);
  }
}

}  // namespace tusk::ir
