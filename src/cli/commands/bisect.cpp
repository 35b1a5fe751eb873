#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/comparison.h"
#include "cli/files.h"
#include "jit/settings.h"
#include "opt/pipeline.h"

namespace tusk::cli {
namespace {

using Names = std::vector<std::string>;

struct BisectOptions {
  PhpChoice php;
  Names command;
  int timeout = 0;
  bool eager = false;
  bool json = false;
};

// The settings reach every PHP that the command starts through one more directory of ini files.
class Trials {
 public:
  explicit Trials(const BisectOptions& options) : options_{options} {
    const char* scanned = std::getenv("PHP_INI_SCAN_DIR");
    // An empty entry stands for PHP's own directory, and an empty list for none.
    const std::string others = scanned == nullptr ? ":"
                               : *scanned == 0    ? ""
                                                  : scanned + std::string{":"};
    launch_ = {options.command, {{"PHP_INI_SCAN_DIR", others + scratch_.path()}}, true};
  }

  // Returns false if the command loads Tusk by itself.
  bool needsLoading() {
    run({"tusk.threshold=1", "tusk.optimize_threshold=1000000000"});
    return log().functions.empty();
  }

  void load(const IniLines& lines) { loading_ = lines; }

  void recordInterpreter() {
    // The second setting holds even if the command itself sets the first.
    const IniLines off{"tusk.enable=0", only({})};
    expected_ = run(off);
    requireRepeatable(expected_, run(off));
    launch_.secondsAllowed =
        options_.timeout > 0 ? options_.timeout : secondsAllowedAfter(expected_);
  }

  std::optional<Difference> differenceWith(const IniLines& lines) {
    return compare(expected_, run(lines));
  }

  TranslationLog log() const { return TranslationLog::read(scratch_.file("log")); }
  int count() const { return count_; }

  static std::string only(const Names& patterns) {
    return iniLine("tusk.only", fmt::format("{{nothing}},{}", fmt::join(patterns, ",")));
  }

 private:
  Outcome run(const IniLines& lines) {
    IniLines all = loading_;
    const auto add = [&](const IniLines& more) { all.insert(all.end(), more.begin(), more.end()); };
    if (options_.eager) add(kEagerSettings);
    add(options_.php.settings);
    add(lines);
    add({iniLine("tusk.log", scratch_.file("log"))});
    writeFile(scratch_.file("tusk.ini"), fmt::format("{}\n", fmt::join(all, "\n")));
    writeFile(scratch_.file("log"), "");
    ++count_;
    if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "run {}\r", count_);
    return capture(launch_);
  }

  const BisectOptions& options_;
  TemporaryDirectory scratch_;
  Launch launch_;
  IniLines loading_{"opcache.jit=disable"};
  Outcome expected_;
  int count_ = 0;
};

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

Names narrowPasses(Trials& trials, const Names& patterns) {
  Names all{std::begin(jit::kTranslatorPasses), std::end(jit::kTranslatorPasses)};
  all.insert(all.end(), opt::passNames().begin(), opt::passNames().end());
  return narrow(all, [&](const Names& enabled) {
    Names disabled = all;
    for (const std::string& pass : enabled) std::erase(disabled, pass);
    const std::string list = fmt::format("{}", fmt::join(disabled, ","));
    return trials.differenceWith({Trials::only(patterns), iniLine("tusk.disable_passes", list)})
        .has_value();
  });
}

struct Verdict {
  std::optional<Difference> difference;
  std::vector<TranslationLog::Function> functions = {};
  Names patterns = {};
  Names passes = {};
};

Verdict search(Trials& trials) {
  Verdict verdict{trials.differenceWith({})};
  const TranslationLog log = trials.log();
  if (!verdict.difference && log.translations == 0) {
    throw std::runtime_error{
        "Tusk compiled nothing in this command; try --eager, and do not pass -n or tusk.log to "
        "PHP"};
  }
  if (!verdict.difference) return verdict;
  Names suspects;
  for (const auto& function : log.functions) suspects.push_back(function.pattern());
  const auto fails = [&](const Names& patterns) {
    return trials.differenceWith({Trials::only(patterns)}).has_value();
  };
  verdict.patterns = narrow(suspects, fails);
  if (!fails(verdict.patterns))
    throw std::runtime_error{"the difference comes and goes, so it cannot be narrowed down"};
  for (const auto& function : log.functions) {
    if (std::ranges::count(verdict.patterns, function.pattern()) > 0)
      verdict.functions.push_back(function);
  }
  if (!verdict.patterns.empty()) verdict.passes = narrowPasses(trials, verdict.patterns);
  return verdict;
}

void printText(const Verdict& verdict) {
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
             iniLine("tusk.exclude", fmt::format("{}", fmt::join(verdict.patterns, ","))));
}

void printJson(const Verdict& verdict, int runs) {
  std::vector<Json> functions;
  for (const auto& function : verdict.functions) {
    functions.push_back(Json::object({{"name", function.name},
                                      {"file", function.file},
                                      {"line", function.line},
                                      {"pattern", function.pattern()}}));
  }
  Json::object({{"same", !verdict.difference},
                {"difference", verdict.difference ? verdict.difference->toJson() : Json()},
                {"functions", functions},
                {"passes", verdict.passes},
                {"runs", runs}})
      .print();
}

// "php" and "php8.2" are, but not "phpunit".
bool isPhpBinary(const std::string& path) {
  const std::string name = path.substr(path.rfind('/') + 1);
  return name.starts_with("php") && name.find_first_not_of("0123456789.", 3) == std::string::npos;
}

int bisect(const BisectOptions& options) {
  if (options.command.empty()) throw std::runtime_error{"COMMAND is required"};
  Trials trials{options};
  if (trials.needsLoading()) {
    const std::string& first = options.command.front();
    trials.load(Php{{isPhpBinary(first) ? first : options.php.binary, {}}}.withTusk());
  }
  trials.recordInterpreter();
  const Verdict verdict = search(trials);
  options.json ? printJson(verdict, trials.count()) : printText(verdict);
  return verdict.difference ? kFinding : kSuccess;
}

}  // namespace

void addBisect(Command& tusk) {
  Command& command = tusk.subcommand(
      "bisect", "Narrow a difference that Tusk makes to a command down to a function and a pass");
  const auto options = std::make_shared<BisectOptions>();
  options->php.addOptionsTo(command);
  command.option("--timeout", options->timeout, "Seconds after which a run counts as endless");
  command.flag("--eager", options->eager, "Compile code that has run only a few times");
  command.flag("--json", options->json, "Print the result as JSON");
  command.remainder("COMMAND", options->command, "A command that runs PHP, after --");
  command.endOptionsAtFirstWord();
  command.onRun([options] { return bisect(*options); });
}

}  // namespace tusk::cli
