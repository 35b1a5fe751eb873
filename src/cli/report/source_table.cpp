#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/report/html.h"
#include "cli/report/parts.h"

namespace tusk::cli::report {
namespace {

// Of a longer function, the lines around its hottest come first, and the whole is one step away.
constexpr size_t kWhollyShownLines = 50;
constexpr size_t kHottestLines = 10;
constexpr uint32_t kLinesAround = 2;

using Lines = std::map<uint32_t, dump::SourceLine>;

Lines excerptOf(const Lines& lines, std::set<uint32_t> centres) {
  std::vector<const dump::SourceLine*> ranked;
  for (const auto& [number, line] : lines) ranked.push_back(&line);
  std::ranges::stable_sort(ranked, std::greater{}, &dump::SourceLine::milliseconds);
  centres.insert(lines.begin()->first);
  for (size_t rank = 0; rank < kHottestLines && ranked[rank]->milliseconds > 0; ++rank)
    centres.insert(ranked[rank]->number);
  Lines excerpt;
  for (const uint32_t centre : centres) {
    excerpt.insert(lines.lower_bound(centre - std::min(centre, kLinesAround)),
                   lines.upper_bound(std::max(centre, centre + kLinesAround)));
  }
  return excerpt;
}

size_t commonIndentOf(const Lines& lines) {
  size_t indent = std::string::npos;
  for (const auto& [number, line] : lines)
    indent = std::min(indent, line.text.find_first_not_of(" \t"));
  return indent;
}

std::string rowsOf(const dump::Dump& dump, uint32_t function, const Lines& lines,
                   const std::set<uint32_t>& anchors) {
  const size_t indent = commonIndentOf(lines);
  const uint64_t total = dump.time.total();
  std::string html = R"(<div class="source">)";
  for (uint32_t next = lines.begin()->first; const auto& [number, line] : lines) {
    const std::string share = line.milliseconds > 0 ? percent(line.milliseconds, total) : "";
    html += fmt::format(
        R"(<div class="{}{}"{}><span>{}</span><span class="dim">{}</span><code>{}</code></div>)"
        "\n",
        anchors.contains(number) ? "found" : "line", number != next ? " gap" : "",
        anchors.contains(number) ? fmt::format(R"( id="{}")", anchorOf(function, number)) : "",
        share, number, escaped(line.text.substr(std::min(indent, line.text.size()))));
    next = number + 1;
  }
  return html + "</div>";
}

}  // namespace

std::string sourceTableOf(const dump::Dump& dump, uint32_t function,
                          const std::vector<Finding>& findings) {
  Lines lines;
  for (const dump::SourceLine& line : dump.functions[function].source)
    lines[line.number] = {line.number, line.text, line.milliseconds, {}};
  std::set<uint32_t> anchors;
  for (const Finding& finding : findings) {
    if (finding.function != function) continue;
    anchors.insert(finding.line);
    lines[finding.line].number = finding.line;
  }
  if (lines.empty()) return "";
  if (lines.size() <= kWhollyShownLines) return rowsOf(dump, function, lines, anchors);
  return fmt::format("{}<details><summary>All {} lines</summary>{}</details>",
                     rowsOf(dump, function, excerptOf(lines, anchors), anchors), lines.size(),
                     rowsOf(dump, function, lines, {}));
}

}  // namespace tusk::cli::report
