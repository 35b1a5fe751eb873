#include <fmt/format.h>

#include "cli/report/html.h"
#include "cli/report/parts.h"

namespace tusk::cli::report {
namespace {

std::string withCodeSpans(std::string_view remedy) {
  std::string html;
  for (bool isCode = false; const std::string& part : split(remedy, '`')) {
    html += isCode ? "<code>" + escaped(part) + "</code>" : escaped(part);
    isCode = !isCode;
  }
  return html;
}

std::string itemOf(const dump::Dump& dump, const Finding& finding) {
  const dump::Function& function = dump.functions[finding.function];
  std::string html =
      fmt::format(R"(<li><p class="share"><strong>{}</strong> <span class="dim">{} ms</span></p>)"
                  R"(<div><h3>{} <a href="#{}">{}:{}</a></h3>)",
                  percent(finding.milliseconds, dump.time.total()), finding.milliseconds,
                  escaped(function.name), anchorOf(finding.function, finding.line),
                  escaped(fileNameOf(function)), finding.line);
  if (const std::string_view source = sourceOf(dump, finding); !source.empty())
    html += "<pre>" + escaped(source) + "</pre>";
  html += fmt::format(R"(<p>{}</p><p class="remedy"><strong>Try:</strong> {}</p>)",
                      escaped(finding.advice.what), withCodeSpans(finding.advice.remedy));
  if (!finding.callers.empty()) {
    html += fmt::format(R"(<p class="dim">Called from {}</p>)",
                        escaped(describeCallers(dump, finding)));
  }
  return html + "</div></li>\n";
}

}  // namespace

std::string findingListOf(const dump::Dump& dump, const std::vector<Finding>& findings) {
  if (findings.empty()) return "<p>No line takes enough time to be worth a change.</p>";
  std::string html = R"(<ol id="findings">)";
  for (const Finding& finding : findings) html += itemOf(dump, finding);
  return html + "</ol>";
}

}  // namespace tusk::cli::report
