#include "saved_profile/summary.h"

#include <fmt/core.h>

#include <algorithm>

namespace tusk::saved_profile {
namespace {

struct Row {
  std::string_view name;
  const Function* function;
  uint64_t executed;
};

}  // namespace

std::string summarize(const Profile& profile, size_t rows) {
  std::vector<Row> table;
  size_t optimized = 0;
  for (const auto& [key, function] : profile.functions) {
    Row row{std::string_view{key}.substr(0, key.rfind('#')), &function, 0};
    for (const auto& [index, opline] : function.oplines) row.executed += opline.count;
    table.push_back(row);
    optimized += function.sites.empty() ? 0 : 1;
  }
  std::ranges::stable_sort(table, std::greater{}, &Row::executed);
  table.resize(std::min(rows, table.size()));

  std::string text = fmt::format("PHP {}: {} functions profiled, {} of them optimized\n",
                                 profile.phpVersion, profile.functions.size(), optimized);
  if (!table.empty()) text += "\n  executed  oplines  regions  function\n";
  for (const Row& row : table) {
    text += fmt::format("{:>10} {:>8} {:>8}  {}\n", row.executed, row.function->oplines.size(),
                        row.function->sites.size(), row.name);
  }
  return text;
}

}  // namespace tusk::saved_profile
