#include "cli/site/summary.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/text.h"

namespace tusk::cli::site {
namespace {

// What the interpreter has shown of the pages.
struct Survey {
  explicit Survey(const Replay& replay) {
    for (size_t request = 0; request < replay.list().requests.size(); ++request) {
      if (!replay.oracle().isPlayable(request)) continue;
      const Expectation& expected = replay.oracle().expectation(request);
      ++pages;
      ++pagesByEnd[expected.latestEnd()];
      if (!expected.fatalError().empty()) fatalErrors.push_back(expected.fatalError());
      if (expected.varies()) ++varying;
      if (expected.mostlyVaries())
        mostlyVarying.push_back(replay.list().requests[request].address.url());
    }
  }

  size_t pages = 0;
  size_t varying = 0;
  std::map<std::string, size_t> pagesByEnd;
  std::vector<std::string> mostlyVarying;
  std::vector<std::string> fatalErrors;
};

void printSurvey(const Survey& survey) {
  std::vector<std::string> ends;
  for (const auto& [end, pages] : survey.pagesByEnd)
    ends.push_back(fmt::format("{} with {}", pages, end));
  fmt::print("Pages: {}.\n", fmt::join(ends, ", "));
  if (!survey.fatalErrors.empty()) {
    fmt::print("But even without Tusk, {} failed, the first with {:?}\n",
               counted(survey.fatalErrors.size(), "page"), survey.fatalErrors.front());
  }
  if (survey.varying > 0) {
    fmt::print("Parts of {} vary on the interpreter alone; the rest was compared.\n",
               counted(survey.varying, "page"));
  }
  if (!survey.mostlyVarying.empty()) {
    fmt::print("So much varies in {} that a fault could hide there; the first is {}\n",
               counted(survey.mostlyVarying.size(), "page"), survey.mostlyVarying.front());
  }
}

}  // namespace

void printSummary(const Replay& replay, const Replay::Result& result) {
  if (result.difference) return printDifference(*result.difference);
  const Survey survey{replay};
  fmt::print("Same with and without Tusk: {}, in {}.\nTranslations made: {}.\n",
             counted(survey.pages, "page"), counted(result.played, "request"),
             replay.log().translations);
  printSurvey(survey);
  if (!result.hasSettled) fmt::print("Tusk was still compiling now and then when the run ended.\n");
  if (result.unconfirmed) {
    fmt::print("This came once, and not in a second run, so it may be the application's doing:\n{}",
               result.unconfirmed->describe());
  }
}

Json summaryJson(const Replay& replay, const Replay::Result& result) {
  const Survey survey{replay};
  return Json::object({{"same", !result.difference},
                       {"translations", replay.log().translations},
                       {"difference", toJson(result.difference)},
                       {"unconfirmed", toJson(result.unconfirmed)},
                       {"requests", result.played},
                       {"settled", result.hasSettled},
                       {"pages", survey.pages},
                       {"varyingPages", survey.varying},
                       {"mostlyVarying", survey.mostlyVarying},
                       {"fatalErrors", survey.fatalErrors},
                       {"leftOut", replay.list().omissions.toJson()}});
}

}  // namespace tusk::cli::site
