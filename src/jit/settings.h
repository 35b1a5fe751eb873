#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "symbols/symbols.h"

namespace tusk::jit {

// What tusk.disable_passes takes besides the optimiser's passes.
inline constexpr std::string_view kTranslatorPasses[] = {"inlining", "peeling",   "lazy-stores",
                                                         "literals", "allocator", "roots",
                                                         "builtins", "callbacks", "arguments"};

// The tusk.* settings, checked. docs/settings.md describes each.
struct Settings {
  enum class Mode : uint8_t { Live, Pgo };

  Mode mode = Mode::Pgo;
  int32_t threshold = 0;
  int32_t optimizeThreshold = 0;
  bool hasAutoThreshold = false;  // See pacing.h.
  bool hasAutoOptimizeThreshold = false;
  bool isServer = false;
  size_t cacheSize = 0;
  size_t opcacheSize = 0;  // 0 while opcache is off.
  uint32_t traceLength = 0;
  uint32_t compileBudget = 0;     // Milliseconds for each request; 0 for no limit.
  uint32_t retranslateAfter = 0;  // Requests; 0 for never.
  uint32_t maxFunctionSize = 0;
  uint64_t exitStressSeed = 0;
  uint64_t slowPathStressSeed = 0;
  uint64_t profileStressSeed = 0;
  bool verify = false;
  bool stats = false;
  bool inspect = false;
  std::string inspectFile;
  symbols::Tools symbols;
  bool dumpIr = false;
  bool dumpAsm = false;
  bool inlining = true;
  bool peeling = true;
  bool knowsLiterals = true;
  bool lazyStores = true;
  bool ownsAllocation = true;
  bool ownsRoots = true;
  bool intrinsics = true;
  bool directCallbacks = true;
  bool placesArguments = true;
  uint32_t disabledPasses = 0;
  std::vector<std::string> excluded;
  std::vector<std::string> only;
  std::string log;
  std::string profile;
};

}  // namespace tusk::jit
