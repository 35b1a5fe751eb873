#pragma once

#include <cstdint>

#include "backend/arm64/registers.h"
#include "backend/codegen.h"
#include "backend/near_range.h"

namespace tusk::backend {

// What the code may assume about its own address. It uses nothing past Armv8.0.
class Target {
 public:
  Target(const Placement& placement, const CodegenOptions& options)
      : options{options}, near_{placement, kPageReach}, close_{placement, kBranchReach} {}

  static constexpr bool kHasMemoryOperands = false;

  const CodegenOptions& options;

  // Whether adrp, or else b and bl, lead to `address` from anywhere in the code.
  bool isNear(int64_t address) const { return near_.contains(address); }
  bool isClose(int64_t address) const { return close_.contains(address); }
  // The emitter makes what no instruction can hold in a scratch register.
  static bool canAddress(int64_t /*address*/, bool hasIndex) { return !hasIndex; }
  static bool takesImmediate(int64_t /*value*/) { return true; }

 private:
  static constexpr int64_t kPageReach = (int64_t{4} << 30) - 8192;
  static constexpr int64_t kBranchReach = (int64_t{128} << 20) - 8;

  NearRange near_;
  NearRange close_;
};

}  // namespace tusk::backend
