#pragma once

#include <cstdint>

#include "backend/codegen.h"

namespace tusk::backend {

constexpr bool fitsInt32(int64_t value) { return value == static_cast<int32_t>(value); }

// What the code may assume about its processor and its own address.
class Target {
 public:
  Target(const Placement& placement, const CodegenOptions& options);

  bool hasAvx = false;
  bool hasBmi2 = false;
  bool stressesReleases;
  std::optional<ThreadModel> threads;

  // Whether a 32-bit displacement leads to `address` from anywhere in the code.
  bool isNear(int64_t address) const { return address >= nearStart_ && address < nearEnd_; }
  bool canAddress(int64_t address) const { return fitsInt32(address) || isNear(address); }

 private:
  int64_t nearStart_;
  int64_t nearEnd_;
};

}  // namespace tusk::backend
