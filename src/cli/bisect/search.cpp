#include "cli/bisect/search.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/output.h"
#include "cli/text.h"
#include "jit/settings.h"
#include "opt/pipeline.h"

namespace tusk::cli::bisect {
namespace {

using Names = std::vector<std::string>;

// A fault that more places than this run into is better avoided by switching Tusk off.
constexpr int kMostPlaces = 20;

// A smallest part of `suspects` that still fails, in their order. Each round finds by halving the
// last one that is needed, since a fault may need both a caller and the callee that it inlines.
Names narrow(Names suspects, const std::function<bool(const Names&)>& fails) {
  Names needed;
  while (!suspects.empty() && !fails(needed)) {
    long enough = std::ssize(suspects);
    for (long tooFew = 0; tooFew + 1 < enough;) {
      const long middle = (tooFew + enough) / 2;
      Names trial{suspects.begin(), suspects.begin() + middle};
      trial.insert(trial.end(), needed.begin(), needed.end());
      (fails(trial) ? enough : tooFew) = middle;
    }
    needed.insert(needed.begin(), suspects[enough - 1]);
    suspects.resize(enough - 1);
  }
  return needed;
}

class Search {
 public:
  explicit Search(Trials& trials) : trials_{trials} {}

  Verdict run() {
    verdict_ = {.difference = trials_.differenceWith({}, Trials::Length::Whole), .runs = 1};
    if (!verdict_.difference) {
      trials_.requireCompiledCode();
      return verdict_;
    }
    printNote("Run 1, with all functions: differs");
    verdict_.exclusions = trials_.exclusions();
    verdict_.remaining = verdict_.difference;
    // Other functions may run into the same fault, which only a run without the first ones shows.
    for (int place = 0; place < kMostPlaces && verdict_.remaining; ++place) {
      const TranslationLog log = trials_.log();
      const std::optional<Names> culprits = narrowFunctions(log);
      if (!culprits && place == 0)
        throw std::runtime_error{"the difference comes and goes, so it cannot be narrowed down"};
      if (!culprits || culprits->empty()) break;
      if (place == 0) verdict_.passes = narrowPasses(*culprits);
      if (!exclude(*culprits, log)) break;
      verdict_.remaining =
          attempt("all but " + counted(verdict_.functions.size(), "function"),
                  {iniLine("tusk.exclude", verdict_.exclusions)}, Trials::Length::Whole);
    }
    return verdict_;
  }

 private:
  std::optional<Difference> attempt(const std::string& what, const IniLines& settings,
                                    Trials::Length length = Trials::Length::UpToDifference) {
    std::optional<Difference> difference = trials_.differenceWith(settings, length);
    printNote(
        fmt::format("Run {}, with {}: {}", ++verdict_.runs, what, difference ? "differs" : "same"));
    return difference;
  }

  // Nothing if what the halving has led to makes no difference after all.
  std::optional<Names> narrowFunctions(const TranslationLog& log) {
    Names suspects;
    for (const auto& function : log.functions) suspects.push_back(function.pattern());
    const auto fails = [&](const Names& patterns) {
      const std::string what =
          fmt::format("{} of {}", patterns.size(), counted(suspects.size(), "function"));
      return attempt(what, {compileOnly(patterns)}).has_value();
    };
    const Names culprits = narrow(suspects, fails);
    return fails(culprits) ? std::optional{culprits} : std::nullopt;
  }

  Names narrowPasses(const Names& patterns) {
    Names all{std::begin(jit::kTranslatorPasses), std::end(jit::kTranslatorPasses)};
    all.insert(all.end(), opt::passNames().begin(), opt::passNames().end());
    return narrow(all, [&](const Names& enabled) {
      Names disabled = all;
      for (const std::string& pass : enabled) std::erase(disabled, pass);
      const std::string list = fmt::format("{}", fmt::join(disabled, ","));
      return attempt(fmt::format("{} of {} passes", enabled.size(), all.size()),
                     {compileOnly(patterns), iniLine("tusk.disable_passes", list)})
          .has_value();
    });
  }

  // Returns false if all of them are excluded already, as when the command overrides the setting.
  bool exclude(const Names& patterns, const TranslationLog& log) {
    const size_t before = verdict_.functions.size();
    for (const auto& function : log.functions) {
      const std::string pattern = function.pattern();
      if (std::ranges::count(patterns, pattern) == 0 ||
          std::ranges::count(verdict_.functions, pattern, &TranslationLog::Function::pattern) > 0)
        continue;
      verdict_.functions.push_back(function);
      verdict_.exclusions += (verdict_.exclusions.empty() ? "" : ",") + pattern;
    }
    return verdict_.functions.size() > before;
  }

  Trials& trials_;
  Verdict verdict_;
};

}  // namespace

Verdict search(Trials& trials) { return Search{trials}.run(); }

}  // namespace tusk::cli::bisect
