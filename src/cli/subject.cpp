#include "cli/subject.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/files.h"
#include "cli/script_run.h"
#include "cli/site/sampling.h"
#include "cli/text.h"

namespace tusk::cli {
namespace {

// With less, a single sample is several per cent.
constexpr uint64_t kFewMilliseconds = 200;

Inspection inspectDump(const std::string& path) {
  Inspection inspection{readDump(path)};
  if (const int status = inspection.dump.exitStatus) {
    inspection.notices.push_back(
        fmt::format("The run was cut short: the script ended with exit status {}.", status));
  }
  return inspection;
}

Inspection obtain(const Subject& subject) {
  const auto& [program, site, pool, isDump, duration] = subject;
  const int sources = !program.script.empty() + !site.requests.empty() + !pool.empty();
  if (sources == 0) throw std::runtime_error{"SCRIPT is required, or --requests, or --pool"};
  if (sources > 1 || (!program.script.empty() && site.isGiven()))
    throw std::runtime_error{"give only one of SCRIPT, --requests and --pool"};
  if (!pool.empty()) return site::samplePool(pool, site.root, duration);
  if (site.isGiven()) return site::sampleRequests(site, program.php, duration);
  if (!isDump && !lowercase(program.script).ends_with(".json")) return runScript(program, duration);
  if (duration > 0) throw std::runtime_error{"--duration is for a run, and not for a dump"};
  return inspectDump(program.script);
}

void addNotices(const dump::Dump& dump, std::vector<std::string>& notices) {
  const bool lacksRoom =
      std::ranges::any_of(dump.caches, &dump::Cache::full) ||
      std::ranges::count(dump.functions, dump::Obstacle::FullCache, &dump::Function::obstacle) > 0;
  if (lacksRoom) {
    notices.emplace_back(
        "The code cache is full, so nothing more is compiled; raise tusk.cache_size.");
  }
  const uint64_t total = dump.time.total();
  if (!dump.inspected) {
    notices.emplace_back(
        "Set tusk.inspect=1 to see times, findings, changes of type and inlining.");
  } else if (total < kFewMilliseconds) {
    notices.push_back(fmt::format(
        "Only {} ms were sampled, so the shares are rough; a second or more is better.", total));
  }
  const bool hasObstacles = std::ranges::any_of(dump.functions, [](const dump::Function& each) {
    return each.obstacle != dump::Obstacle::None && each.time.total() > 0;
  });
  if (dump.translations.empty() && dump.time.compiled == 0 && !lacksRoom && !hasObstacles)
    notices.emplace_back("Nothing has run often enough to be compiled.");
}

}  // namespace

void Subject::addOptionsTo(Command& command) {
  program.php.addOptionsTo(command);
  command.flag("--dump", isDump, "SCRIPT is a file from Tusk\\dump(), as is any named *.json");
  site.addOptionsTo(command);
  command.option("--pool", pool, "The unix socket of a running pool that has tusk.inspect=1");
  command.option("--duration", duration,
                 "Seconds after which to stop a script, or for which to sample a site or a pool");
  command.optionalOperand("SCRIPT", program.script, "The PHP program, whose output is not shown");
}

std::string Subject::title() const {
  return !pool.empty() ? pool : site.isGiven() ? site.requests : program.script;
}

std::vector<std::string> Subject::inputs() const {
  std::vector<std::string> paths = program.inputs();
  paths.push_back(site.requests);
  return paths;
}

Inspection Subject::inspect() const {
  Inspection inspection = obtain(*this);
  addNotices(inspection.dump, inspection.notices);
  return inspection;
}

}  // namespace tusk::cli
