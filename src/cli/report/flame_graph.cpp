#include <fmt/format.h>

#include <algorithm>

#include "cli/call_graph.h"
#include "cli/report/html.h"
#include "cli/report/parts.h"

namespace tusk::cli::report {
namespace {

// A narrower call could not be seen.
constexpr uint64_t kLeastPerMille = 4;
// In milliseconds. Except in a very short run, a stack that was seen once is only noise.
constexpr uint64_t kOneSample = 5;
// Browsers nest elements only so deep.
constexpr int kFlameDepthLimit = 140;

class FlameGraph {
 public:
  FlameGraph(const dump::Dump& dump, const std::set<uint32_t>& sections)
      : nodes_{callGraphOf(dump)}, sections_{sections} {}

  std::string write() {
    html_ = R"(<div id="flame" tabindex="0" role="group" aria-label="Flame graph">)";
    addCall(nodes_.front(), nodes_.front().total, 0);
    return html_ + "</div>";
  }

 private:
  static const char* styleOf(const CallNode& node) {
    if (node.function != dump::kNone) return 2 * node.inlined > node.total ? "inlined" : "code";
    return node.label.ends_with(')') ? "builtin" : "other";
  }

  // A box has room for few letters, so it leaves the namespace to its title, and mostly the class.
  static std::string shortLabelOf(const CallNode& node) {
    if (node.label.starts_with('{')) return node.label;
    const bool needsClass =
        node.function == dump::kNone || node.label.find("::__") != node.label.npos;
    return node.label.substr(node.label.find_last_of(needsClass ? "\\" : ":\\") + 1);
  }

  bool isWorthShowing(const CallNode& node) const {
    const uint64_t whole = nodes_.front().total;
    return node.total > std::min(kOneSample, whole / 50) &&
           1000 * node.total >= kLeastPerMille * whole;
  }

  void addBox(const CallNode& node) {
    const std::string style = styleOf(node);
    const std::string title =
        fmt::format("{}{}: {}, {} ms", node.label, style == "inlined" ? " (inlined)" : "",
                    percent(node.total, nodes_.front().total), node.total);
    const bool isLinked = node.function != dump::kNone && sections_.contains(node.function);
    html_ += fmt::format(R"(<a class="{}" title="{}"{}>{}</a>)", style, escaped(title),
                         isLinked ? fmt::format(R"( href="#{}")", anchorOf(node.function)) : "",
                         escaped(shortLabelOf(node)));
  }

  void addCall(const CallNode& node, uint64_t callersTotal, int depth) {
    // Rounded down, or the last callee would not fit beside the others.
    const uint64_t hundredths = 10'000 * node.total / std::max<uint64_t>(callersTotal, 1);
    html_ += fmt::format(R"(<div style="width:{}.{:02}%">)", hundredths / 100, hundredths % 100);
    addBox(node);
    std::vector<const CallNode*> callees;
    for (const auto& [key, callee] : node.callees) {
      if (depth < kFlameDepthLimit && isWorthShowing(nodes_[callee]))
        callees.push_back(&nodes_[callee]);
    }
    std::ranges::stable_sort(callees, std::greater{}, &CallNode::total);
    for (const CallNode* callee : callees) addCall(*callee, node.total, depth + 1);
    html_ += "</div>";
  }

  const std::vector<CallNode> nodes_;
  const std::set<uint32_t>& sections_;
  std::string html_;
};

}  // namespace

std::string flameGraphOf(const dump::Dump& dump, const std::set<uint32_t>& sections) {
  return R"(<p class="dim">Each call stands below its caller, as wide as its time. Point at one for )"
         R"(its share.</p><p class="legend"><span><span class="key code"></span>function</span> )"
         R"(<span><span class="key inlined"></span>inlined into its caller</span> )"
         R"(<span><span class="key builtin"></span>built-in</span> )"
         R"(<span><span class="key other"></span>other</span></p>)" +
         FlameGraph{dump, sections}.write();
}

}  // namespace tusk::cli::report
