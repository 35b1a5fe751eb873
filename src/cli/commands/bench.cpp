#include <fmt/format.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/output.h"
#include "cli/php.h"
#include "cli/process.h"
#include "cli/script.h"

namespace tusk::cli {
namespace {

struct BenchOptions {
  Program program;
  int runs = 5;
  bool json = false;
};

class Timings {
 public:
  void add(double seconds) { rising_.insert(std::ranges::upper_bound(rising_, seconds), seconds); }

  double median() const {
    return (rising_[rising_.size() / 2] + rising_[(rising_.size() - 1) / 2]) / 2;
  }
  double least() const { return rising_.front(); }
  double most() const { return rising_.back(); }
  Json toJson() const { return std::vector<Json>(rising_.begin(), rising_.end()); }

 private:
  std::vector<double> rising_;
};

struct Contender {
  const char* key;
  const char* label;
  IniLines settings;
  Timings clock = {};
  Timings cpu = {};
};

// PHP's JIT needs opcache, whose optimizer changes the code, so all contenders get it.
const IniLines kCommonSettings{"opcache.enable=1", "opcache.enable_cli=1",
                               "opcache.file_update_protection=0"};
// Large applications outgrow the default limits on traces.
const IniLines kPeerSettings{"tusk.enable=0",
                             "opcache.jit=tracing",
                             "opcache.jit_buffer_size=256M",
                             "opcache.jit_max_root_traces=50000",
                             "opcache.jit_max_side_traces=50000",
                             "opcache.jit_max_exit_counters=100000"};

IniLines withOpcache(IniLines lines) {
  lines.insert(lines.end(), kCommonSettings.begin(), kCommonSettings.end());
  return lines;
}

std::vector<Contender> lineUp(const Php& php) {
  std::vector<Contender> contenders{{"interpreter", "Interpreter", withOpcache(kWithoutTusk)}};
  const Contender peer{"jit", "PHP's JIT", withOpcache(kPeerSettings)};
  const char* isJitOn =
      "function_exists('opcache_get_status') && (opcache_get_status(false)['jit']['on'] ?? 0)";
  if (php.evaluate(isJitOn, peer.settings) == "1") contenders.push_back(peer);
  contenders.push_back({"tusk", "Tusk", withOpcache(php.withTusk())});
  php.requireTusk(contenders.back().settings);
  return contenders;
}

class ProgressBar {
 public:
  explicit ProgressBar(size_t steps) : steps_{steps} {}

  void advance(const char* label) {
    const size_t filled = kWidth * done_ / steps_;
    line_.show(
        fmt::format("[{:<{}}] {}/{} {}", std::string(filled, '#'), kWidth, ++done_, steps_, label));
  }

 private:
  static constexpr size_t kWidth = 30;

  StatusLine line_;
  size_t steps_;
  size_t done_ = 0;
};

// The contenders take turns, so that a change in the machine's load hits them all.
void measure(const Php& php, const BenchOptions& options, std::vector<Contender>& contenders) {
  const Program& program = options.program;
  ProgressBar progress{options.runs * contenders.size()};
  for (int round = 0; round < options.runs; ++round) {
    for (Contender& contender : contenders) {
      progress.advance(contender.label);
      const Outcome outcome = capture(
          {.command = php.command({}, contender.settings, program.script, program.arguments),
           .withInput = true});
      if (!outcome.succeeded()) {
        throw std::runtime_error{fmt::format("{} ended with {} ({}), so it cannot be timed",
                                             program.script, outcome.describeEnd(),
                                             contender.label)};
      }
      contender.clock.add(outcome.seconds);
      contender.cpu.add(outcome.cpuSeconds);
    }
  }
}

void printTable(const Php& php, const std::vector<Contender>& contenders) {
  constexpr double kShortRun = 0.1;
  fmt::print("PHP {:<8} {:>9} {:>9} {:>9} {:>9} {:>9}\n", php.version(), "median", "fastest",
             "slowest", "speed-up", "CPU time");
  for (const Contender& contender : contenders) {
    fmt::print("{:<12} {:>7.3f} s {:>7.3f} s {:>7.3f} s {:>8.2f}x {:>7.3f} s\n", contender.label,
               contender.clock.median(), contender.clock.least(), contender.clock.most(),
               contenders.front().clock.median() / contender.clock.median(),
               contender.cpu.median());
  }
  if (contenders.size() < 3) fmt::print("This PHP has no JIT of its own to compare with.\n");
  if (contenders.front().clock.median() < kShortRun)
    fmt::print("So short a run mostly measures how fast PHP starts; give the script more work.\n");
}

void printJson(const Php& php, const std::vector<Contender>& contenders) {
  std::vector<Json> results;
  for (const Contender& contender : contenders) {
    results.push_back(
        Json::object({{"engine", contender.key},
                      {"medianSeconds", contender.clock.median()},
                      {"speedUp", contenders.front().clock.median() / contender.clock.median()},
                      {"seconds", contender.clock.toJson()},
                      {"medianCpuSeconds", contender.cpu.median()},
                      {"cpuSeconds", contender.cpu.toJson()}}));
  }
  Json::object({{"php", php.version()}, {"results", results}}).print();
}

int bench(const BenchOptions& options) {
  requirePhpScript(options.program.script);
  const Php php{options.program.php};
  std::vector<Contender> contenders = lineUp(php);
  measure(php, options, contenders);
  options.json ? printJson(php, contenders) : printTable(php, contenders);
  return kSuccess;
}

}  // namespace

void addBench(Command& tusk) {
  Command& command =
      tusk.subcommand("bench", "Time a script on the interpreter, PHP's JIT and Tusk");
  const auto options = std::make_shared<BenchOptions>();
  options->program.addOptionsTo(command);
  command.option("--runs", options->runs, "How often to run it on each (5)");
  command.flag("--json", options->json, "Print the result as JSON");
  command.onRun([options] { return bench(*options); });
}

}  // namespace tusk::cli
