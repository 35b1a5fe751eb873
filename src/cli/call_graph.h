#pragma once

#include <map>

#include "dump/dump.h"

namespace tusk::cli {

// A function, as one chain of callers has reached it from whichever of their lines.
struct CallNode {
  int32_t caller = dump::kNone;  // An index of a node, as are the callees.
  int32_t function = dump::kNone;
  std::string label = {};
  // In milliseconds.
  uint64_t own = 0;
  uint64_t total = 0;
  uint64_t inlined = 0;  // The part of the total that is known to have run as a part of the caller.
  std::map<std::pair<int32_t, std::string>, int32_t> callees = {};
};

// The first is the root, and each comes after its caller. The collector and the two compilers are
// shown as callees.
std::vector<CallNode> callGraphOf(const dump::Dump& dump);

// The samples as a file of speedscope's.
std::string speedscopeOf(const dump::Dump& dump, const std::string& title);

}  // namespace tusk::cli
