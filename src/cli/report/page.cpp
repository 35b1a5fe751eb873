#include "cli/report/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/inspection.h"
#include "cli/report/style.h"

namespace tusk::cli::report {
namespace {

constexpr size_t kFunctionLimit = 50;

constexpr struct {
  uint64_t dump::Time::*share;
  const char* style;
  const char* label;
} kShares[] = {{&dump::Time::compiled, "compiled", "compiled code"},
               {&dump::Time::engine, "engine", "interpreter and engine"},
               {&dump::Time::builtins, "builtins", "built-in functions"},
               {&dump::Time::compiling, "compiling", "Tusk's compiler"}};

std::string segment(const char* style, double part, double whole) {
  return fmt::format(R"(<span class="{}" style="width:{:.1f}%"></span>)", style,
                     whole > 0 ? 100 * part / whole : 0);
}

std::string barOf(const dump::Time& time, uint64_t whole, const char* style) {
  std::string bar = fmt::format(R"(<div class="{}">)", style);
  for (const auto& share : kShares) bar += segment(share.style, time.*share.share, whole);
  return bar + "</div>";
}

std::string cell(const std::string& number) { return R"(<td class="number">)" + number + "</td>"; }

std::string bytesOf(uint64_t bytes) {
  return bytes < 1'000'000 ? fmt::format("{:.1f} kB", bytes / 1e3)
                           : fmt::format("{:.1f} MB", bytes / 1e6);
}

// Top-level code and closures are told apart by their file.
std::string labelOf(const dump::Function& function) {
  if (!function.name.starts_with('{')) return function.name;
  return function.name + " in " + function.file.substr(function.file.rfind('/') + 1);
}

class Page {
 public:
  explicit Page(const dump::Dump& dump) : dump_{dump}, views_{viewsOf(dump)} {
    while (views_.size() > kFunctionLimit) views_.pop_back();
  }

  std::string write(const std::string& title) {
    add(R"(<!DOCTYPE html><html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Tusk report: {0}</title><style>{1}</style></head><body><h1>Tusk report: {0}</h1>)",
        escaped(title), kStyle);
    add(R"(<p class="dim">Tusk {} on PHP {}. {}, {}.</p>)", escaped(dump_.tuskVersion),
        escaped(dump_.phpVersion), counted(dump_.functions.size(), "function"),
        counted(dump_.translations.size(), "translation"));
    addTime();
    add(R"(<div class="columns">)");
    addCaches();
    addPhases();
    add("</div><h2>Functions</h2>");
    for (size_t index = 0; index < views_.size(); ++index) addFunction(index);
    add("</body></html>");
    return std::move(html_);
  }

 private:
  template <typename... Arguments>
  void add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    html_ += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  void addTime() {
    const uint64_t total = dump_.time.total();
    add("<h2>Where the time goes</h2>");
    if (!dump_.inspected)
      add("<p>Set <code>tusk.inspect=1</code> to see times, graphs and IR.</p>");
    if (total > 0) {
      add(R"({}<p class="legend"><span>{} ms of processor time</span>)",
          barOf(dump_.time, total, "bar wide"), total);
      for (const auto& share : kShares) {
        add(R"(<span><span class="key {}"></span>{} {}</span>)", share.style,
            percent(dump_.time.*share.share, total), share.label);
      }
      add("</p>");
    }
    if (views_.empty()) return add("<p>Nothing has run often enough to be compiled.</p>");
    add(R"(<table id="functions"><tr><th>Function</th><th class="number">Time</th><th></th>)"
        R"(<th class="number">Regions</th><th class="number">Failed guards</th></tr>)");
    for (size_t index = 0; index < views_.size(); ++index) {
      const dump::Function& function = views_[index].function;
      uint64_t failures = 0;
      for (const dump::Remark& remark : function.remarks) failures += remark.count;
      add(R"(<tr><td class="name"><a href="#f{}">{}</a></td>{}<td>{}</td>{}{}</tr>)", index,
          escaped(labelOf(function)), cell(total > 0 ? percent(function.time.total(), total) : ""),
          total > 0 ? barOf(function.time, views_[0].function.time.total(), "bar") : "",
          cell(std::to_string(views_[index].translations.size())), cell(std::to_string(failures)));
    }
    add("</table>");
  }

  void addCaches() {
    add(R"(<div><h2>Cache usage</h2><table id="caches"><tr><th>Cache</th><th>Area</th>)"
        R"(<th class="number">Used</th><th class="number">Size</th><th></th></tr>)");
    for (const dump::Cache& cache : dump_.caches) {
      for (const dump::Area& area : cache.areas) {
        add(R"(<tr><td>{}</td><td>{}</td>{}{}<td><div class="bar">{}</div></td></tr>)",
            escaped(cache.name), escaped(area.name), cell(bytesOf(area.used)),
            cell(bytesOf(area.size)), segment("compiled", area.used, area.size));
      }
    }
    add("</table>");
    if (std::ranges::any_of(dump_.caches, &dump::Cache::full))
      add(R"(<p class="warning">A cache is full, so nothing more is compiled. Raise tusk.cache_size.</p>)");
    add("</div>");
  }

  void addPhases() {
    if (dump_.phases.empty()) return;
    const double longest = std::ranges::max(dump_.phases, {}, &dump::Phase::seconds).seconds;
    add(R"(<div><h2>Compile time</h2><table id="phases"><tr><th>Phase</th><th class="number">Time</th><th></th></tr>)");
    for (const dump::Phase& phase : dump_.phases) {
      add(R"(<tr><td>{}</td>{}<td><div class="bar">{}</div></td></tr>)", escaped(phase.name),
          cell(fmt::format("{:.2f} ms", 1e3 * phase.seconds)),
          segment("compiling", phase.seconds, longest));
    }
    add("</table></div>");
  }

  void addFunction(size_t index) {
    const FunctionView& view = views_[index];
    add(R"(<section id="f{}"><h3>{}</h3><p class="dim name">{}:{}</p><ul>)", index,
        escaped(view.function.name), escaped(view.function.file), view.function.line);
    if (view.translations.empty()) add("<li>{}</li>", whyUncompiled(view));
    for (const dump::Remark& remark : view.function.remarks) {
      remark.kind == "guard" ? add("<li>A guard fails: {}</li>", escaped(textOf(remark)))
                             : add(R"(<li class="warning">{}</li>)", escaped(textOf(remark)));
    }
    add("</ul>");
    if (!view.calls.empty()) {
      add("<details><summary>{}</summary><ul>", counted(view.calls.size(), "call"));
      for (const CallNote& call : view.calls) add("<li>{}</li>", escaped(call.text));
      add("</ul></details>");
    }
    for (const dump::Translation* translation : view.translations) addRegion(*translation);
    add("</section>");
  }

  void addRegion(const dump::Translation& translation) {
    double seconds = 0;
    for (const dump::Phase& phase : translation.phases) seconds += phase.seconds;
    std::string title = titleOf(translation) + ": " + sizeOf(translation);
    if (seconds > 0) title += fmt::format("; compiled in {:.2f} ms", 1e3 * seconds);
    if (translation.machineCode.empty()) return add(R"(<p class="dim">{}</p>)", title);
    add(R"(<details{}><summary>{}</summary><div class="region">)",
        std::exchange(isFirstRegion_, false) ? " open" : "", title);
    if (!translation.blocks.empty())
      add(R"(<div class="graph">{}</div>)", graphOf(dump_, translation));
    add(R"(<div class="code">{}</div></div></details>)", listingOf(dump_, translation));
  }

  const dump::Dump& dump_;
  std::vector<FunctionView> views_;
  std::string html_;
  bool isFirstRegion_ = true;
};

}  // namespace

std::string pageOf(const dump::Dump& dump, const std::string& title) {
  return Page{dump}.write(title);
}

std::string escaped(std::string_view text) {
  std::string html;
  for (const char character : text) {
    const bool isMarkup = std::string_view{"<>&\"'"}.find(character) != std::string_view::npos;
    html += isMarkup ? fmt::format("&#{};", int{character}) : std::string{character};
  }
  return html;
}

}  // namespace tusk::cli::report
