#include "cli/script_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/files.h"
#include "cli/process.h"
#include "cli/script.h"
#include "cli/text.h"
#include "dump/combine.h"
#include "dump/stop_signal.h"

namespace tusk::cli {
namespace {

// A script that fails sooner, with nothing compiled, has not got to its work.
constexpr uint64_t kFalseStartMilliseconds = 50;

// PHP's last complaint, if it has made one.
std::string lastError(const Outcome& outcome) {
  for (const std::string* text : {&outcome.errors, &outcome.output}) {
    const size_t found = text->rfind(" error: ");
    if (found == std::string::npos) continue;
    const size_t start = text->rfind('\n', found) + 1;
    return ": " + text->substr(start, text->find('\n', found) - start);
  }
  return "";
}

std::string endOf(const std::string& script, const Outcome& outcome, int seconds) {
  if (outcome.isInterrupted) return script + " was stopped with Ctrl-C";
  if (!outcome.cutShort)
    return fmt::format("{} ended with {}{}", script, outcome.describeEnd(), lastError(outcome));
  return seconds > 0 && outcome.seconds >= seconds
             ? fmt::format("{} was stopped after {}", script, counted(seconds, "second"))
             : script + " was stopped, since it prints too much";
}

// One for each process that has ended in good order. The last to write has all the samples, and
// comes first.
std::vector<dump::Dump> readDumps(const std::string& folder) {
  std::vector<dump::Dump> dumps;
  for (const auto& entry : std::filesystem::directory_iterator{folder}) {
    if (entry.path().extension() == ".json") dumps.push_back(readDump(entry.path()));
  }
  std::ranges::sort(dumps, std::greater{},
                    [](const dump::Dump& each) { return each.time.total(); });
  return dumps;
}

}  // namespace

dump::Dump readDump(const std::string& path) {
  const std::string text = readFile(path);
  try {
    return dump::fromJson(text);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error{fmt::format("cannot use the dump {}: {}", path, error.what())};
  }
}

Inspection runScript(const Program& program, int seconds) {
  requirePhpScript(program.script);
  const Php php{program.php};
  const TemporaryDirectory scratch;
  IniLines required = php.withTusk();
  php.requireTusk(required);
  required.push_back(iniLine("tusk.inspect_file", scratch.path()));
  const Outcome outcome = capture(
      {.command = php.command(php.steadyPacing(), required, program.script, program.arguments),
       .withInput = true,
       .secondsAllowed = seconds > 0 ? std::optional<double>{seconds} : std::nullopt,
       .stopSignal = dump::stopSignal()});
  const std::string end = endOf(program.script, outcome, seconds);
  std::vector<dump::Dump> dumps = readDumps(scratch.path());
  if (dumps.empty()) throw std::runtime_error{end + ", and left no dump"};
  const auto failed = std::ranges::find_if(dumps, &dump::Dump::exitStatus);
  const int childsStatus = failed != dumps.end() ? failed->exitStatus : 0;

  Inspection inspection{std::move(dumps.front())};
  dump::Dump& dump = inspection.dump;
  for (size_t index = 1; index < dumps.size(); ++index) dump::addFork(dump, dumps[index]);
  if (!outcome.succeeded()) {
    if (!outcome.cutShort && dump.translations.empty() &&
        dump.time.total() < kFalseStartMilliseconds)
      throw std::runtime_error{end};
    inspection.notices.push_back("The run was cut short: " + end + ".");
  } else if (childsStatus != 0) {
    inspection.notices.push_back(
        fmt::format("The run may have been cut short: a forked child ended with exit status {}{}.",
                    childsStatus, lastError(outcome)));
  }
  return inspection;
}

}  // namespace tusk::cli
