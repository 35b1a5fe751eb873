#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/bisect/trials.h"
#include "cli/files.h"
#include "cli/output.h"

namespace tusk::cli::bisect {
namespace {

// "php" and "php8.2" are, but not "phpunit".
bool isPhpBinary(const std::string& path) {
  const std::string name = path.substr(path.rfind('/') + 1);
  return name.starts_with("php") && name.find_first_not_of("0123456789.", 3) == std::string::npos;
}

IniLines pacingFor(const PhpChoice& php, const ComparisonOptions& options) {
  if (options.eager) return kEagerSettings;
  try {
    return Php{php}.steadyPacing();
  } catch (const std::runtime_error&) {
    return {};  // The command brings a PHP of its own, which is not known here.
  }
}

// The settings reach every PHP that the command starts through one more directory of ini files.
class CommandTrials final : public Trials {
 public:
  CommandTrials(const std::vector<std::string>& command, const ComparisonOptions& options)
      : options_{options},
        php_{isPhpBinary(command.front()) ? command.front() : options.php.binary, {}},
        pacing_{pacingFor(php_, options)},
        launch_{command, environmentScanning(scratch_.path()), true} {
    StatusLine status;
    status.show("Running without Tusk");
    if (needsLoading()) loading_ = Php{php_}.withTusk();
    // The second setting holds even if the command itself sets the first.
    const IniLines off{"tusk.enable=0", compileOnly({})};
    expected_ = run(off);
    requireRepeatable(expected_, run(off));
    launch_.secondsAllowed = options.secondsAllowedAfter(expected_.seconds);
  }

  std::optional<Difference> differenceWith(const IniLines& settings, Length) override {
    StatusLine status;
    status.show("Running under Tusk");
    return compare(expected_, run(settings));
  }

  void requireCompiledCode() const override {
    if (log().translations > 0) return;
    throw std::runtime_error{
        "Tusk compiled nothing in this command; try --eager, and do not pass -n or tusk.log to "
        "PHP"};
  }

  TranslationLog log() const override { return TranslationLog::read(scratch_.file("log")); }

  std::string exclusions() const override {
    if (const auto given = valueIn(options_.php.settings, "tusk.exclude")) return *given;
    try {
      return Php{php_}.evaluate("get_cfg_var('tusk.exclude')", {});
    } catch (const std::runtime_error&) {
      return "";  // The command brings a PHP of its own, which is not known here.
    }
  }

 private:
  // Returns false if the command loads Tusk by itself.
  bool needsLoading() {
    run({"tusk.threshold=1", "tusk.optimize_threshold=1000000000"});
    return log().functions.empty();
  }

  Outcome run(const IniLines& lines) {
    IniLines all = loading_;
    const auto add = [&](const IniLines& more) { all.insert(all.end(), more.begin(), more.end()); };
    add(pacing_);
    add(options_.php.settings);
    add(lines);
    add({iniLine("tusk.log", scratch_.file("log"))});
    writeFile(scratch_.file("tusk.ini"), fmt::format("{}\n", fmt::join(all, "\n")));
    writeFile(scratch_.file("log"), "");
    return capture(launch_);
  }

  const ComparisonOptions& options_;
  PhpChoice php_;
  IniLines pacing_;
  TemporaryDirectory scratch_;
  Launch launch_;
  IniLines loading_{"opcache.jit=disable"};
  Outcome expected_;
};

}  // namespace

std::unique_ptr<Trials> trialsOfCommand(const std::vector<std::string>& command,
                                        const ComparisonOptions& options) {
  return std::make_unique<CommandTrials>(command, options);
}

}  // namespace tusk::cli::bisect
