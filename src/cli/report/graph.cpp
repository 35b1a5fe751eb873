#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/report/html.h"
#include "cli/report/parts.h"

namespace tusk::cli::report {
namespace {

// In pixels.
constexpr int kWidth = 230, kHeight = 22, kStep = 36, kLane = 7, kMargin = 10;
// Past this, jumps share their lanes.
constexpr size_t kLaneLimit = 12;
constexpr size_t kNameLimit = 18;

struct Edge {
  bool isBack() const { return to <= from; }
  int first() const { return std::min(from, to); }
  int last() const { return std::max(from, to); }

  int from;
  int to;
  int lane = 0;  // Its distance from the blocks, or 0 if it leads to the next one.
};

std::vector<Edge> edgesOf(const std::vector<dump::Block>& blocks) {
  std::map<uint32_t, int> rows;
  for (int row = 0; const dump::Block& block : blocks) rows[block.id] = row++;
  std::vector<Edge> edges;
  for (const dump::Block& block : blocks) {
    for (const uint32_t successor : block.successors)
      edges.push_back({rows[block.id], rows[successor]});
  }
  return edges;
}

// Gives the short jumps the inner lanes, so that few of them cross. Returns how many lanes it took.
int assignLanes(std::vector<Edge>& edges, bool back) {
  std::ranges::stable_sort(edges, {}, [](const Edge& edge) { return edge.last() - edge.first(); });
  std::vector<std::vector<Edge>> lanes;
  for (Edge& edge : edges) {
    if (edge.isBack() != back || edge.to == edge.from + 1) continue;
    const auto clashes = [&](const Edge& other) {
      return other.to != edge.to && other.first() <= edge.last() && edge.first() <= other.last();
    };
    size_t lane = 0;
    while (lane < lanes.size() && lane + 1 < kLaneLimit &&
           std::ranges::any_of(lanes[lane], clashes))
      ++lane;
    lanes.resize(std::max(lanes.size(), lane + 1));
    lanes[lane].push_back(edge);
    edge.lane = static_cast<int>(lane) + 1;
  }
  return static_cast<int>(lanes.size());
}

int topOf(int row) { return kMargin + row * kStep; }

// Forward jumps run on the right, and jumps back on the left.
std::string pathOf(const Edge& edge, int left) {
  if (edge.lane == 0)
    return fmt::format("M{} {}V{}", left + kWidth / 2, topOf(edge.from) + kHeight, topOf(edge.to));
  const int side = edge.isBack() ? left : left + kWidth;
  const int lane = side + (edge.isBack() ? -kLane : kLane) * (edge.lane + 1);
  return fmt::format("M{} {}H{}V{}H{}", side, topOf(edge.from) + kHeight - 5, lane,
                     topOf(edge.to) + 5, side);
}

std::string labelOfBlock(const dump::Dump& dump, const dump::Translation& translation,
                         const dump::Block& block) {
  if (block.code.empty()) return fmt::format("b{}", block.id);
  const dump::Position& origin = block.code.front().origin;
  if (origin.function == translation.start.function)
    return fmt::format("b{} line {}", block.id, origin.line);
  const std::string& name = dump.functions[origin.function].name;
  const size_t shortName = name.ends_with('}') ? 0 : name.find_last_of(":\\") + 1;
  return fmt::format("b{} {:.{}}:{}", block.id, name.substr(shortName), kNameLimit, origin.line);
}

}  // namespace

std::string graphOf(const dump::Dump& dump, const dump::Translation& translation) {
  const std::vector<dump::Block>& blocks = translation.blocks;
  std::vector<Edge> edges = edgesOf(blocks);
  const int left = kMargin + kLane * (assignLanes(edges, true) + 1);
  const int width = left + kWidth + kLane * (assignLanes(edges, false) + 1) + kMargin;
  // Each picture has an arrowhead of its own, since one in a closed <details> is not drawn.
  const auto arrow = &translation - dump.translations.data();
  std::string svg = fmt::format(
      R"(<svg width="{0}" height="{1}" viewBox="0 0 {0} {1}" role="img" aria-label="The region's blocks and jumps">)"
      R"(<marker id="a{2}" markerUnits="userSpaceOnUse" markerWidth="6" markerHeight="6" refX="6" refY="3" )"
      R"(orient="auto"><path d="M0 0L6 3L0 6z"/></marker>)",
      width, topOf(static_cast<int>(blocks.size())), arrow);
  for (const Edge& edge : edges) {
    svg += fmt::format(R"svg(<path class="{}" d="{}" marker-end="url(#a{})"/>)svg",
                       edge.isBack() ? "back" : "forward", pathOf(edge, left), arrow);
  }
  const double heaviest = std::ranges::max_element(blocks, {}, &dump::Block::weight)->weight;
  for (int row = 0; const dump::Block& block : blocks) {
    const double shade = 0.05 + 0.4 * std::sqrt(heaviest > 0 ? block.weight / heaviest : 0);
    svg += fmt::format(
        R"(<g class="{}"><title>weight {:.3g}</title><rect x="{}" y="{}" width="{}" height="{}" rx="4" )"
        R"(fill-opacity="{:.2f}"/><text x="{}" y="{}">{}</text></g>)"
        "\n",
        block.cold ? "cold" : "hot", block.weight, left, topOf(row), kWidth, kHeight, shade,
        left + 6, topOf(row) + 15, escaped(labelOfBlock(dump, translation, block)));
    ++row;
  }
  return svg + "</svg>";
}

}  // namespace tusk::cli::report
