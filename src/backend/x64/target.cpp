#include "backend/x64/target.h"

#include <algorithm>

namespace tusk::backend {

Target::Target(const Placement& placement, const CodegenOptions& options)
    : hasAvx{!options.baselineProcessor && __builtin_cpu_supports("avx")},
      hasBmi2{!options.baselineProcessor && __builtin_cpu_supports("bmi2")},
      stressesReleases{options.stressesReleases},
      threads{options.threads} {
  constexpr int64_t kReach = INT32_MAX - 64;  // Leaves room to address a part of a word.
  const auto hot = reinterpret_cast<int64_t>(placement.hot.data());
  const auto cold = reinterpret_cast<int64_t>(placement.cold.data());
  nearStart_ =
      std::max(hot + std::ssize(placement.hot), cold + std::ssize(placement.cold)) - kReach;
  nearEnd_ = std::min(hot, cold) + kReach;
}

}  // namespace tusk::backend
