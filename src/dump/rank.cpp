#include <algorithm>
#include <numeric>

#include "dump/dump.h"

namespace tusk::dump {

std::vector<uint32_t> rankFunctions(const Dump& dump) {
  std::vector<size_t> firstCompiled(dump.functions.size(), SIZE_MAX);
  for (size_t index = dump.translations.size(); index-- > 0;)
    firstCompiled[dump.translations[index].start.function] = index;
  std::vector<uint32_t> ranking(dump.functions.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, [&](uint32_t a, uint32_t b) {
    return std::pair{dump.functions[b].time.total(), firstCompiled[a]} <
           std::pair{dump.functions[a].time.total(), firstCompiled[b]};
  });
  return ranking;
}

}  // namespace tusk::dump
