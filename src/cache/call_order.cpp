#include "cache/call_order.h"

#include <algorithm>
#include <utility>

namespace tusk::cache {
namespace {

// Beyond a few pages, being in one group brings two functions no nearer.
constexpr size_t kGroupLimit = 16;
// A group does not take in one so much hotter, which would then lie among lukewarm code.
constexpr double kDilutionLimit = 8;

struct Group {
  std::vector<uint32_t> members;
  double entries = 0;

  double heat() const { return entries / static_cast<double>(std::max<size_t>(members.size(), 1)); }
};

}  // namespace

// Call-chain clustering (Ottoni and Maher, CGO 2017), with each function counted as equally large.
std::vector<uint32_t> orderByCalls(std::span<const CallNode> nodes) {
  std::vector<Group> groups(nodes.size());
  std::vector<uint32_t> groupOf(nodes.size());
  std::vector<uint32_t> order;
  for (uint32_t index = 0; index < nodes.size(); ++index) {
    groupOf[index] = index;
    if (nodes[index].entries == 0) continue;
    groups[index] = {{index}, static_cast<double>(nodes[index].entries)};
    order.push_back(index);
  }
  std::ranges::stable_sort(order, std::greater{}, [&](uint32_t i) { return nodes[i].entries; });

  for (const uint32_t index : order) {
    const uint32_t callers = groupOf[nodes[index].caller.value_or(index)];
    Group& own = groups[groupOf[index]];
    Group& into = groups[callers];
    if (&own == &into || own.members.size() + into.members.size() > kGroupLimit ||
        own.heat() > kDilutionLimit * into.heat())
      continue;
    for (const uint32_t member : own.members) groupOf[member] = callers;
    into.members.insert(into.members.end(), own.members.begin(), own.members.end());
    into.entries += std::exchange(own, {}).entries;
  }

  std::ranges::stable_sort(groups, std::greater{}, &Group::heat);
  order.clear();
  for (const Group& group : groups)
    order.insert(order.end(), group.members.begin(), group.members.end());
  return order;
}

}  // namespace tusk::cache
