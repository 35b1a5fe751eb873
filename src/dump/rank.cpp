#include <algorithm>
#include <numeric>
#include <tuple>

#include "dump/dump.h"

namespace tusk::dump {

std::vector<uint32_t> rankFunctions(const Dump& dump) {
  std::vector<size_t> firstCompiled(dump.functions.size(), SIZE_MAX);
  std::vector<uint64_t> failures(dump.functions.size());
  for (size_t index = dump.translations.size(); index-- > 0;) {
    const Translation& translation = dump.translations[index];
    firstCompiled[translation.start.function] = index;
    failures[translation.start.function] += translation.failedGuards;
  }
  std::vector<uint32_t> ranking(dump.functions.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, [&](uint32_t a, uint32_t b) {
    return std::tuple{dump.functions[b].time.total(), failures[b], firstCompiled[a]} <
           std::tuple{dump.functions[a].time.total(), failures[a], firstCompiled[b]};
  });
  return ranking;
}

}  // namespace tusk::dump
