#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace tusk::ir {

constexpr uint64_t mixHash(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

// An open-addressed set of numbers that stand for keys kept elsewhere.
class HashIndex {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  // The number whose key has this hash and `matches`. If that is kAbsent, the caller assigns to it
  // before the next call.
  template <typename Matches>
  uint32_t& find(uint64_t fullHash, Matches matches) {
    if (2 * count_ >= cells_.size()) grow();
    const auto hash = static_cast<uint32_t>(fullHash);
    for (uint32_t at = hash;; ++at) {
      Cell& cell = cells_[at & (cells_.size() - 1)];
      if (cell.number == kAbsent) {
        ++count_;
        cell.hash = hash;
        return cell.number;
      }
      if (cell.hash == hash && matches(cell.number)) return cell.number;
    }
  }

 private:
  struct Cell {
    uint32_t hash = 0;
    uint32_t number = kAbsent;
  };

  [[gnu::noinline]] void grow() {
    const size_t size = cells_.empty() ? 256 : 4 * cells_.size();
    for (const Cell& cell : std::exchange(cells_, std::vector<Cell>(size))) {
      if (cell.number == kAbsent) continue;
      uint32_t at = cell.hash;
      while (cells_[at & (size - 1)].number != kAbsent) ++at;
      cells_[at & (size - 1)] = cell;
    }
  }

  std::vector<Cell> cells_;
  size_t count_ = 0;
};

}  // namespace tusk::ir
