#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/bisect/search.h"
#include "cli/command.h"

namespace tusk::cli {
namespace {

struct BisectOptions {
  ComparisonOptions comparison;
  site::SiteOptions site;
  std::vector<std::string> command;
};

void printText(const bisect::Verdict& verdict) {
  if (!verdict.difference) return fmt::print("Same with and without Tusk.\n");
  fmt::print("{}", verdict.difference->describe());
  if (verdict.functions.empty())
    return fmt::print("They differ even if no function is compiled: loading Tusk is enough.\n");
  for (const auto& function : verdict.functions)
    fmt::print("Function: {} at {}:{}\n", function.name, function.file, function.line);
  if (verdict.passes.empty()) {
    fmt::print("Pass: none; the difference stays with every pass switched off\n");
  } else {
    fmt::print("Pass: {}\n", fmt::join(verdict.passes, " together with "));
  }
  fmt::print("To keep that code in the interpreter, set {}\n",
             iniLine("tusk.exclude", verdict.exclusions));
  if (!verdict.remaining) return fmt::print("A whole run with that setting shows no difference.\n");
  fmt::print("That is not enough, so set tusk.enable=0 for now. {}", verdict.remaining->describe());
}

void printJson(const bisect::Verdict& verdict) {
  std::vector<Json> functions;
  for (const auto& function : verdict.functions) {
    functions.push_back(Json::object({{"name", function.name},
                                      {"file", function.file},
                                      {"line", function.line},
                                      {"pattern", function.pattern()}}));
  }
  Json::object({{"same", !verdict.difference},
                {"difference", toJson(verdict.difference)},
                {"functions", functions},
                {"passes", verdict.passes},
                {"exclude", functions.empty() ? Json() : Json(verdict.exclusions)},
                {"remaining", toJson(verdict.remaining)},
                {"runs", verdict.runs}})
      .print();
}

int runBisect(const BisectOptions& options) {
  if (options.command.empty() && !options.site.isGiven())
    throw std::runtime_error{"COMMAND is required, or --requests"};
  if (!options.command.empty() && options.site.isGiven())
    throw std::runtime_error{"give either COMMAND or --requests"};
  const auto trials = options.site.isGiven()
                          ? bisect::trialsOfRequests(options.site, options.comparison)
                          : bisect::trialsOfCommand(options.command, options.comparison);
  const bisect::Verdict verdict = bisect::search(*trials);
  options.comparison.json ? printJson(verdict) : printText(verdict);
  return verdict.difference ? kFinding : kSuccess;
}

}  // namespace

void addBisect(Command& tusk) {
  Command& command = tusk.subcommand(
      "bisect", "Narrow a difference in a command or a site down to a function and a pass");
  const auto options = std::make_shared<BisectOptions>();
  options->comparison.addOptionsTo(command);
  options->site.addOptionsTo(command);
  command.remainder("COMMAND", options->command, "A command that runs PHP, after --");
  command.endOptionsAtFirstWord();
  command.onRun([options] { return runBisect(*options); });
}

}  // namespace tusk::cli
