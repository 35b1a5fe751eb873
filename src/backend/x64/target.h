#pragma once

#include <cstdint>

#include "backend/codegen.h"
#include "backend/near_range.h"
#include "backend/x64/registers.h"

namespace tusk::backend {

// What the code may assume about its processor and its own address.
class Target {
 public:
  Target(const Placement& placement, const CodegenOptions& options)
      : options{options},
        hasAvx{!options.baselineProcessor && __builtin_cpu_supports("avx")},
        hasBmi2{!options.baselineProcessor && __builtin_cpu_supports("bmi2")},
        near_{placement, kReach} {}

  // Whether an operation can read memory, and so a spill slot too.
  static constexpr bool kHasMemoryOperands = true;

  const CodegenOptions& options;
  bool hasAvx;
  bool hasBmi2;

  // Whether a 32-bit displacement leads to `address` from anywhere in the code.
  bool isNear(int64_t address) const { return near_.contains(address); }
  // Without a register for the base.
  bool canAddress(int64_t address, bool hasIndex) const {
    return (address >= INT32_MIN && address <= kReach) || (!hasIndex && isNear(address));
  }
  static bool takesImmediate(int64_t value) { return value == static_cast<int32_t>(value); }

 private:
  static constexpr int64_t kReach = INT32_MAX - 64;  // Leaves room to address a part of a word.

  NearRange near_;
};

}  // namespace tusk::backend
