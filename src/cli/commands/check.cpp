#include <fmt/format.h>

#include "cli/command.h"
#include "cli/comparison.h"
#include "cli/files.h"
#include "cli/script.h"
#include "cli/site/summary.h"

namespace tusk::cli {
namespace {

struct CheckOptions {
  ComparisonOptions comparison;
  site::SiteOptions site;
  std::string script;
  std::vector<std::string> arguments;
};

void printVerdict(const std::optional<Difference>& difference, const Outcome& outcome,
                  int translations) {
  if (difference) return printDifference(*difference);
  fmt::print("Same with and without Tusk: {} bytes of output, {}.\n",
             outcome.output.size() + outcome.errors.size(), outcome.describeEnd());
  if (translations == 0) {
    fmt::print("But nothing ran often enough to be compiled; --eager compiles sooner.\n");
  } else {
    fmt::print("Translations made: {}.\n", translations);
  }
}

int checkScript(const Program& program, const ComparisonOptions& options) {
  requirePhpScript(program.script);
  const Php php{program.php};
  const TemporaryDirectory scratch;
  IniLines required = php.withTusk();
  php.requireTusk(required);
  required.push_back(iniLine("tusk.log", scratch.file("log")));
  const Launch interpreter{
      .command = php.command({}, kWithoutTusk, program.script, program.arguments),
      .withInput = true};
  const Outcome expected = capture(interpreter);
  const Outcome actual =
      capture({.command = php.command(options.eager ? kEagerSettings : php.steadyPacing(), required,
                                      program.script, program.arguments),
               .withInput = true,
               .secondsAllowed = options.secondsAllowedAfter(expected.seconds)});
  const std::optional<Difference> difference = compare(expected, actual);
  if (difference) requireRepeatable(expected, capture(interpreter));

  const int translations = TranslationLog::read(scratch.file("log")).translations;
  if (options.json) {
    Json::object(
        {{"same", !difference}, {"translations", translations}, {"difference", toJson(difference)}})
        .print();
  } else {
    printVerdict(difference, expected, translations);
  }
  return difference ? kFinding : kSuccess;
}

int checkRequests(const site::SiteOptions& site, const ComparisonOptions& options) {
  site::Replay replay{site, options};
  const site::Replay::Result result = replay.play({});
  if (!result.difference) replay.requireCompiledCode();
  options.json ? summaryJson(replay, result).print() : printSummary(replay, result);
  return result.difference ? kFinding : kSuccess;
}

int check(const CheckOptions& options) {
  const auto& [comparison, site, script, arguments] = options;
  if (script.empty() && !site.isGiven())
    throw std::runtime_error{"SCRIPT is required, or --requests"};
  if (!script.empty() && site.isGiven())
    throw std::runtime_error{"give either SCRIPT or --requests"};
  return site.isGiven() ? checkRequests(site, comparison)
                        : checkScript({comparison.php, script, arguments}, comparison);
}

}  // namespace

void addCheck(Command& tusk) {
  Command& command =
      tusk.subcommand("check", "Run a script or a site with and without Tusk, and compare");
  const auto options = std::make_shared<CheckOptions>();
  options->comparison.addOptionsTo(command);
  options->site.addOptionsTo(command);
  command.optionalOperand("SCRIPT", options->script, "The PHP program");
  command.remainder("ARGS", options->arguments,
                    "Its arguments; put -- before them if any is an option");
  command.onRun([options] { return check(*options); });
}

}  // namespace tusk::cli
