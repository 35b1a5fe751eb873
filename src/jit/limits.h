#pragma once

#include <array>

namespace tusk::jit {

// Something of which Tusk has only so much.
struct Limit {
  const char* name;
  const char* consequence;
  bool isReached;
};

std::array<Limit, 4> limits();
// A server says so in its error log, once for each.
void logReachedLimits();

}  // namespace tusk::jit
