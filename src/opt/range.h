#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "ir/opcodes.h"

namespace tusk::opt {

// The signed words from low to high. Never empty: in code that cannot run, any range is true.
struct Range {
  int64_t low = INT64_MIN;
  int64_t high = INT64_MAX;

  bool operator==(const Range&) const = default;
  bool isSingle() const { return low == high; }
  bool isNonNegative() const { return low >= 0; }
  bool contains(int64_t value) const { return low <= value && value <= high; }
  bool isWithin(Range other) const { return other.low <= low && high <= other.high; }

  Range unite(Range other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
  Range intersect(Range other) const {
    const Range common{std::max(low, other.low), std::min(high, other.high)};
    return common.low <= common.high ? common : *this;
  }
};

// The results of an addition, subtraction or multiplication that do not overflow.
struct CheckedRange {
  Range range;
  bool mayOverflow;
};

// `op` is Add, Sub or Mul.
CheckedRange checkedRangeOf(ir::Op op, Range lhs, Range rhs);

// The results of a wrapping, bitwise or dividing operation.
Range rangeOf(ir::Op op, Range lhs, Range rhs);

// Whether comparing whole words gives the same answer as comparing them at `width`.
bool comparesAsWords(ir::Cond cond, ir::Width width, Range lhs, Range rhs);

// The answer of a comparison of whole words, if it is the same for all of them.
std::optional<bool> decide(ir::Cond cond, Range lhs, Range rhs);

// The part of `lhs` for which the comparison can hold.
Range satisfying(ir::Cond cond, Range lhs, Range rhs);

}  // namespace tusk::opt
