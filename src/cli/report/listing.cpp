#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "cli/report/html.h"
#include "cli/report/parts.h"

namespace tusk::cli::report {
namespace {

struct Row {
  std::string ir;
  std::string machineCode;
};

std::string lineOf(std::string_view text, bool cold = false) {
  return fmt::format("<p{}>{}</p>", cold ? R"( class="cold")" : "", escaped(text));
}

std::string sourceCellsOf(const dump::Function& function, uint32_t number, bool isInlined) {
  static const dump::SourceLine kUnknown;
  const auto found = std::ranges::find(function.source, number, &dump::SourceLine::number);
  const dump::SourceLine& line = found != function.source.end() ? *found : kUnknown;
  std::string label = fmt::format("line {}", number);
  if (isInlined) label += " of " + function.name;
  if (line.milliseconds > 0) label += fmt::format(", {} ms", line.milliseconds);
  std::string oplines;
  for (const std::string& opline : line.oplines) oplines += lineOf(opline);
  return fmt::format(R"(<p class="origin"><span class="dim">{}</span> <strong>{}</strong></p>)"
                     R"(<div class="oplines">{}</div>)",
                     escaped(label), escaped(trim(line.text)), oplines);
}

}  // namespace

std::string listingOf(const dump::Dump& dump, const dump::Translation& translation) {
  // The function's own lines come first, then those that it has inlined.
  std::map<std::tuple<bool, uint32_t, uint32_t>, Row> rows;
  const auto rowOf = [&](const dump::Position& origin) -> Row& {
    return rows[{origin.function != translation.start.function, origin.function, origin.line}];
  };
  for (const dump::Block& block : translation.blocks) {
    for (const dump::Instruction& instruction : block.code)
      rowOf(instruction.origin).ir +=
          lineOf(fmt::format("b{}  {}", block.id, instruction.text), block.cold);
  }
  const auto addressOf = [](const dump::Instruction& instruction) {
    return std::strtoull(instruction.text.c_str(), nullptr, 16);
  };
  const uint64_t start =
      translation.hotAddress != 0 ? translation.hotAddress : addressOf(translation.machineCode[0]);
  for (const dump::Instruction& instruction : translation.machineCode) {
    const bool cold = addressOf(instruction) - start >= translation.hotBytes;
    rowOf(instruction.origin).machineCode += lineOf(instruction.text, cold);
  }
  std::string html = R"(<div class="listing"><div><strong>Oplines</strong><strong>IR</strong>)"
                     "<strong>Machine code (cold code is grey)</strong></div>\n";
  for (const auto& [key, row] : rows) {
    const auto& [isInlined, function, line] = key;
    html += fmt::format(R"(<div>{}<div class="ir">{}</div><div class="machine">{}</div></div>)"
                        "\n",
                        sourceCellsOf(dump.functions[function], line, isInlined), row.ir,
                        row.machineCode);
  }
  return html + "</div>";
}

}  // namespace tusk::cli::report
