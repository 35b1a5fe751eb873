#include <fmt/format.h>

#include "cli/command.h"
#include "cli/comparison.h"
#include "cli/files.h"
#include "cli/script.h"

namespace tusk::cli {
namespace {

struct CheckOptions {
  Program program;
  bool eager = false;
  bool json = false;
};

void printVerdict(const std::optional<Difference>& difference, const Outcome& outcome,
                  int translations) {
  if (difference) {
    fmt::print("{}`tusk bisect` can find the function that causes this.\n", difference->describe());
    return;
  }
  fmt::print("Same with and without Tusk: {} bytes of output, {}.\n",
             outcome.output.size() + outcome.errors.size(), outcome.describeEnd());
  if (translations == 0) {
    fmt::print("But nothing ran often enough to be compiled; --eager compiles sooner.\n");
  } else {
    fmt::print("Translations made: {}.\n", translations);
  }
}

int check(const CheckOptions& options) {
  const Program& program = options.program;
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
      capture({.command = php.command(options.eager ? kEagerSettings : IniLines{}, required,
                                      program.script, program.arguments),
               .withInput = true,
               .secondsAllowed = secondsAllowedAfter(expected)});
  const std::optional<Difference> difference = compare(expected, actual);
  if (difference) requireRepeatable(expected, capture(interpreter));

  const int translations = TranslationLog::read(scratch.file("log")).translations;
  if (options.json) {
    Json::object({{"same", !difference},
                  {"translations", translations},
                  {"difference", difference ? difference->toJson() : Json()}})
        .print();
  } else {
    printVerdict(difference, expected, translations);
  }
  return difference ? kFinding : kSuccess;
}

}  // namespace

void addCheck(Command& tusk) {
  Command& command = tusk.subcommand("check", "Run a script with and without Tusk, and compare");
  const auto options = std::make_shared<CheckOptions>();
  options->program.addOptionsTo(command);
  command.flag("--eager", options->eager, "Compile code that has run only a few times");
  command.flag("--json", options->json, "Print the result as JSON");
  command.onRun([options] { return check(*options); });
}

}  // namespace tusk::cli
