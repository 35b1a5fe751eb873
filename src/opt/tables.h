#pragma once

#include <vector>

#include "ir/cfg.h"
#include "ir/unit.h"

namespace tusk::opt {

// A T for each instruction, including those that are made later.
template <typename T>
class InstrTable {
 public:
  explicit InstrTable(const ir::Unit& unit) : items_(unit.instrIdLimit() + kSlack) {}

  T get(const ir::Instr* instr) const {
    return instr->id < items_.size() ? items_[instr->id] : T{};
  }
  // The reference lasts until the next call.
  T& operator[](const ir::Instr* instr) {
    if (instr->id >= items_.size()) [[unlikely]] {
      items_.resize(instr->id + instr->id / 4 + kSlack);
    }
    return items_[instr->id];
  }

 private:
  static constexpr size_t kSlack = 64;
  std::vector<T> items_;
};

// What is known of each value at the current place of a walk in Cfg::order().
template <typename T>
class ScopedTable {
 public:
  ScopedTable(const ir::Unit& unit, const ir::Cfg& cfg) : cfg_{cfg}, items_{unit} {}

  // Forgets what was learnt in blocks that do not dominate this one. The entry starts a new walk.
  void enter(const ir::Block& block) {
    block_ = &block;
    const bool isEntry = cfg_.indexOf(&block) == 0;
    while (!log_.empty() && (isEntry || !cfg_.dominates(log_.back().scope, &block))) {
      items_[log_.back().value] = log_.back().before;
      log_.pop_back();
    }
  }

  T get(const ir::Instr* value) const { return items_.get(value); }
  // For what holds wherever the value exists.
  void define(const ir::Instr* value, const T& item) { items_[value] = item; }
  // For what holds from here on, in the blocks that the current one dominates.
  void refine(const ir::Instr* value, const T& item) {
    log_.push_back({block_, value, items_.get(value)});
    items_[value] = item;
  }

 private:
  struct Change {
    const ir::Block* scope;
    const ir::Instr* value;
    T before;
  };

  const ir::Cfg& cfg_;
  const ir::Block* block_ = nullptr;
  InstrTable<T> items_;
  std::vector<Change> log_;
};

}  // namespace tusk::opt
