#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/codegen.h"

namespace tusk::backend {

// The addresses that lie within some distance of everywhere that a translation's code may be.
class NearRange {
 public:
  NearRange(const Placement& placement, int64_t reach) {
    const auto hot = reinterpret_cast<int64_t>(placement.hot.data());
    const auto cold = reinterpret_cast<int64_t>(placement.cold.data());
    start_ = std::max(hot + std::ssize(placement.hot), cold + std::ssize(placement.cold)) - reach;
    end_ = std::min(hot, cold) + reach;
  }

  bool contains(int64_t address) const { return address >= start_ && address < end_; }

 private:
  int64_t start_;
  int64_t end_;
};

}  // namespace tusk::backend
