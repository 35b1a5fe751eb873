#include <algorithm>

#include "cli/call_graph.h"
#include "cli/json.h"

namespace tusk::cli {
namespace {

// Speedscope knows the format by this text, and does not fetch it.
constexpr const char* kSchema = "https://www.speedscope.app/file-format-schema.json";

Json frameOf(const dump::Dump& dump, const CallNode& node) {
  if (node.function == dump::kNone) return Json::object({{"name", node.label}});
  const dump::Function& function = dump.functions[node.function];
  return Json::object({{"name", node.label}, {"file", function.file}, {"line", function.line}});
}

}  // namespace

std::string speedscopeOf(const dump::Dump& dump, const std::string& title) {
  const std::vector<CallNode> nodes = callGraphOf(dump);
  std::vector<Json> frames, stacks, weights;
  std::map<std::pair<int32_t, std::string>, Json> numbers;
  for (const CallNode& leaf : nodes) {
    if (leaf.own == 0) continue;
    std::vector<Json> stack;
    for (const CallNode* node = &leaf; node->caller != dump::kNone; node = &nodes[node->caller]) {
      const auto [found, isNew] = numbers.try_emplace({node->function, node->label}, frames.size());
      if (isNew) frames.push_back(frameOf(dump, *node));
      stack.push_back(found->second);
    }
    std::ranges::reverse(stack);
    stacks.emplace_back(stack);
    weights.emplace_back(leaf.own);
  }
  const Json profile = Json::object({{"type", "sampled"},
                                     {"name", title},
                                     {"unit", "milliseconds"},
                                     {"startValue", 0},
                                     {"endValue", nodes.front().total},
                                     {"samples", stacks},
                                     {"weights", weights}});
  return Json::object({{"$schema", kSchema},
                       {"name", title},
                       {"exporter", "tusk " TUSK_VERSION},
                       {"shared", Json::object({{"frames", frames}})},
                       {"profiles", std::vector<Json>(1, profile)}})
      .text();
}

}  // namespace tusk::cli
