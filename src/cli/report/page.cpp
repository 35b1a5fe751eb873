#include "cli/report/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/report/html.h"
#include "cli/report/parts.h"
#include "page_css.h"

namespace tusk::cli::report {
namespace {

constexpr size_t kFindingLimit = 20;
constexpr size_t kFunctionLimit = 50;

std::string barOf(const dump::Time& time, uint64_t whole) {
  std::string bar = R"(<div class="bar">)";
  for (const TimeShare& share : sharesOf(time))
    bar += segment(share.key, share.milliseconds, whole);
  return bar + "</div>";
}

bool hasStory(const FunctionView& view) {
  return view.function.time.total() > 0 || !view.translations.empty() || !view.inlinedInto.empty();
}

class Page {
 public:
  explicit Page(const Inspection& inspection)
      : dump_{inspection.dump}, notices_{inspection.notices}, findings_{findingsOf(dump_)} {
    if (findings_.size() > kFindingLimit) findings_.resize(kFindingLimit);
    for (const Finding& finding : findings_) sections_.insert(finding.function);
    for (FunctionView& view : viewsOf(dump_)) {
      if (views_.size() < kFunctionLimit && hasStory(view)) sections_.insert(view.index);
      if (sections_.contains(view.index)) views_.push_back(std::move(view));
    }
  }

  std::string write(const std::string& title) {
    add(R"(<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tusk report: {0}</title><style>{1}</style></head><body><h1>Tusk report: {0}</h1>)",
        escaped(title), kPageCss);
    add(R"(<p class="dim">Tusk {} on PHP {}</p>)", escaped(dump_.tuskVersion),
        escaped(dump_.phpVersion));
    for (const std::string& notice : notices_) add(R"(<p class="notice">{}</p>)", escaped(notice));
    if (dump_.time.total() > 0) addTime();
    if (std::ranges::any_of(dump_.samples, &dump::Sample::milliseconds)) {
      add("<h2>What to change</h2>{}", findingListOf(dump_, findings_));
      add("<h2>Who calls what</h2>{}", flameGraphOf(dump_, sections_));
    }
    if (!views_.empty()) addFunctionTable();
    for (const FunctionView& view : views_) addFunction(view);
    add("<h2>The compiler</h2>{}</body></html>", compilerTablesOf(dump_));
    return std::move(html_);
  }

 private:
  template <typename... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    html_ += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  void addTime() {
    const uint64_t total = dump_.time.total();
    add(R"({}<p class="legend"><strong>{} ms of processor time</strong>)", barOf(dump_.time, total),
        total);
    for (const TimeShare& share : sharesOf(dump_.time)) {
      if (share.milliseconds == 0) continue;
      add(R"(<span><span class="key {}"></span>{} {}</span>)", share.key,
          percent(share.milliseconds, total), share.words);
    }
    add("</p>");
  }

  void addFunctionTable() {
    const uint64_t total = dump_.time.total();
    add(R"(<h2>Functions</h2><table id="functions"><tr><th>Function</th>)"
        R"(<th class="number">Own time</th><td></td></tr>)");
    for (const FunctionView& view : views_) {
      const dump::Time& time = view.function.time;
      add(R"(<tr><td><a href="#{}">{}</a></td>{}<td>{}</td></tr>)", anchorOf(view.index),
          escaped(labelOf(view.function)),
          numberCell(total > 0 ? percent(time.total(), total) : ""),
          total > 0 ? barOf(time, views_.front().function.time.total()) : "");
    }
    add("</table>");
  }

  void addFunction(const FunctionView& view) {
    const dump::Function& function = view.function;
    add(R"(<section id="{}"><h3>{}</h3><p class="dim">{}:{})", anchorOf(view.index),
        escaped(function.name), escaped(function.file), function.line);
    if (const uint64_t own = function.time.total(); own > 0)
      add(" &middot; {} of the time, {} ms", percent(own, dump_.time.total()), own);
    add("</p>");
    if (const std::string why = whyUncompiled(dump_, view); !why.empty())
      add("<p>{}</p>", escaped(why));
    add("{}{}</section>", sourceTableOf(dump_, view.index, findings_),
        compilersViewOf(dump_, view));
  }

  const dump::Dump& dump_;
  const std::vector<std::string>& notices_;
  std::vector<Finding> findings_;
  std::set<uint32_t> sections_;
  std::vector<FunctionView> views_;
  std::string html_;
};

}  // namespace

std::string pageOf(const Inspection& inspection, const std::string& title) {
  return Page{inspection}.write(title);
}

}  // namespace tusk::cli::report
