#include <fmt/format.h>

#include <algorithm>

#include "cli/report/html.h"
#include "cli/report/parts.h"

namespace tusk::cli::report {
namespace {

std::string listOf(const char* heading, const std::vector<std::string>& items) {
  if (items.empty()) return "";
  std::string html = fmt::format("<h4>{}</h4><ul>", heading);
  for (const std::string& item : items) html += "<li>" + escaped(item) + "</li>\n";
  return html + "</ul>";
}

std::string regionOf(const dump::Dump& dump, const dump::Translation& translation) {
  double seconds = 0;
  for (const dump::Phase& phase : translation.phases) seconds += phase.seconds;
  std::string title = titleOf(translation) + ": " + sizeOf(translation);
  if (seconds > 0) title += fmt::format("; compiled in {:.2f} ms", 1e3 * seconds);
  if (translation.machineCode.empty()) return fmt::format(R"(<p class="dim">{}</p>)", title);
  std::string html = fmt::format("<details><summary>{}</summary>", title);
  if (translation.abridged) {
    html += R"(<p class="dim">It is large, so these are only its hottest lines. )"
            "<code>tusk.dump=ir,asm</code> prints all of it.</p>";
  } else if (!translation.blocks.empty()) {
    html += fmt::format("<details><summary>Graph of {}</summary>{}</details>",
                        counted(translation.blocks.size(), "block"), graphOf(dump, translation));
  }
  return html + listingOf(dump, translation) + "</details>\n";
}

std::string bytesOf(uint64_t bytes) {
  return bytes < 1'000'000 ? fmt::format("{:.1f} kB", bytes / 1e3)
                           : fmt::format("{:.1f} MB", bytes / 1e6);
}

std::string cacheTableOf(const dump::Dump& dump) {
  std::string html = R"(<div><h3>Cache usage</h3><table id="caches"><tr><th>Area</th>)"
                     R"(<th class="number">Used</th><th class="number">Size</th><td></td></tr>)";
  for (const dump::Cache& cache : dump.caches) {
    for (const dump::Area& area : cache.areas) {
      html +=
          fmt::format(R"(<tr><td>{} {}</td>{}{}<td><div class="bar">{}</div></td></tr>)",
                      escaped(cache.name), escaped(area.name), numberCell(bytesOf(area.used)),
                      numberCell(bytesOf(area.size)), segment("compiled", area.used, area.size));
    }
  }
  return html + "</table></div>\n";
}

std::string phaseTableOf(const dump::Dump& dump) {
  if (dump.phases.empty()) return "";
  const double longest = std::ranges::max(dump.phases, {}, &dump::Phase::seconds).seconds;
  std::string html = R"(<div><h3>Compile time</h3><table id="phases"><tr><th>Phase</th>)"
                     R"(<th class="number">Time</th><td></td></tr>)";
  for (const dump::Phase& phase : dump.phases) {
    html +=
        fmt::format(R"(<tr><td>{}</td>{}<td><div class="bar">{}</div></td></tr>)",
                    escaped(phase.name), numberCell(fmt::format("{:.2f} ms", 1e3 * phase.seconds)),
                    segment("compiling", phase.seconds, longest));
  }
  return html + "</table></div>\n";
}

}  // namespace

std::string compilersViewOf(const dump::Dump& dump, const FunctionView& view) {
  std::vector<std::string> types, guards, calls;
  for (const dump::Remark& remark : view.function.remarks)
    (remark.kind == "guard" ? guards : types).push_back(textOf(remark));
  for (const CallNote& call : view.calls) calls.push_back(call.text);
  std::string html = listOf("Types and classes", types) + listOf("Guards that fail", guards) +
                     listOf("Calls", calls) + listOf("Inlined into", view.inlinedInto);
  if (!view.translations.empty()) html += "<h4>Regions</h4>";
  for (const dump::Translation* translation : view.translations)
    html += regionOf(dump, *translation);
  if (html.empty()) return "";
  return R"(<details class="compiler"><summary>The compiler's view</summary>)" + html +
         "</details>";
}

std::string compilerTablesOf(const dump::Dump& dump) {
  return fmt::format(
      R"(<details><summary>{}, the caches and compile time</summary><div class="columns">{}{}</div></details>)",
      counted(dump.translations.size(), "translation"), cacheTableOf(dump), phaseTableOf(dump));
}

}  // namespace tusk::cli::report
