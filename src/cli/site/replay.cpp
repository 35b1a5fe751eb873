#include "cli/site/replay.h"

#include <fmt/format.h>

#include <algorithm>

#include "cli/site/schedule.h"
#include "cli/text.h"

namespace tusk::cli::site {
namespace {

constexpr int kInterpreterSeconds = 60;
// A page that is wrong this often in a row is no accident.
constexpr int kRepeats = 3;
// Nor are wrong pages in this many runs.
constexpr size_t kRunsWithLapses = 3;

}  // namespace

Replay::Replay(const SiteOptions& site, const ComparisonOptions& options)
    : options_{options},
      list_{RequestList::read(site)},
      server_{options.php, options.eager},
      oracle_{server_, list_, 1.0 * (options.timeout > 0 ? options.timeout : kInterpreterSeconds)} {
  announce();
  {
    StatusLine status;
    oracle_.study(status);
  }
  leaveOutUnplayable();
  for (const std::string& omission : list_.omissions.describe()) say("Left out " + omission + ".");
  if (list_.order.empty()) throw std::runtime_error{"no request is served even without Tusk"};
}

Replay::Result Replay::play(const IniLines& settings, size_t mostRequests) {
  std::vector<Lapse> lapses;
  for (;;) {
    const Run run = runOnce(settings, mostRequests);
    // The interpreter may have explained one since.
    std::erase_if(lapses, [&](const Lapse& lapse) { return !differenceOf(lapse); });
    Result result{.played = run.played, .hasSettled = run.hasSettled};
    if (!run.lapse) {
      if (!lapses.empty()) result.unconfirmed = differenceOf(lapses.front());
      return result;
    }
    // A fault that passes, as when a guard first fails, comes at the same request in each run.
    const bool recurs = std::ranges::count(lapses, run.lapse->number, &Lapse::number) > 0;
    lapses.push_back(*run.lapse);
    const bool isSuspect = recurs || lapses.size() >= kRunsWithLapses;
    if (run.lapse->isCertain ||
        (isSuspect && oracle_.judgeRarity(run.lapse->request, run.lapse->page))) {
      result.difference = differenceOf(*run.lapse);
      return result;
    }
  }
}

void Replay::requireCompiledCode() const {
  const TranslationLog last = log();
  if (last.translations > 0 && last.hasEntries) return;
  throw std::runtime_error{
      "no compiled code ran, so the pages show nothing; see to --root and tusk.exclude, or try "
      "--eager"};
}

void Replay::announce() const {
  say(fmt::format("Playing {} on {}, in {}.", counted(list_.order.size(), "request"),
                  server_.describe(), list_.root));
  say("The requests really run, each many times: what they write, send or delete, they do for "
      "real.");
  if (!server_.hasOpcache()) say("Opcache is off, so no request runs what another has compiled.");
}

void Replay::leaveOutUnplayable() {
  std::erase_if(list_.order, [&](size_t request) {
    if (oracle_.isPlayable(request)) return false;
    list_.omissions.add("even without Tusk, " + oracle_.expectation(request).latestEnd(),
                        list_.requests[request].line);
    return true;
  });
}

Replay::Run Replay::runOnce(const IniLines& settings, size_t mostRequests) {
  const std::string logPath = scratch_.file("log");
  writeFile(logPath, "");
  IniLines lines = settings;
  lines.push_back(iniLine("tusk.log", logPath));
  Pool pool{server_, list_.root, true, lines};
  Schedule schedule{list_.order, server_.retranslatesAfter(), logPath};
  std::vector<size_t> timesPlayed(list_.requests.size());
  StatusLine status;
  while (schedule.played() < mostRequests) {
    const std::optional<size_t> request = schedule.next();
    if (!request) break;
    status.showNowAndThen(fmt::format("Playing under Tusk: request {}", schedule.played()));
    const Page page = pool.fetch(list_.requests[*request], secondsAllowed());
    const size_t chances = ++timesPlayed[*request];
    if (!oracle_.judge(*request, page, chances)) continue;
    const bool isCertain = !page.isServed || staysWrong(pool, *request, chances);
    const Lapse lapse{*request, schedule.played(), page, isCertain};
    if (differenceOf(lapse)) return {lapse, schedule.played(), false};
  }
  return {{}, schedule.played(), schedule.hasSettled()};
}

bool Replay::staysWrong(Pool& pool, size_t request, size_t chances) {
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    const Page page = pool.fetch(list_.requests[request], secondsAllowed());
    if (!oracle_.judge(request, page, chances)) return false;
  }
  return true;
}

std::optional<Difference> Replay::differenceOf(const Lapse& lapse) const {
  std::optional<Difference> difference =
      oracle_.expectation(lapse.request).differenceFrom(lapse.page);
  if (difference) difference->request = {list_.requests[lapse.request].address.url(), lapse.number};
  return difference;
}

double Replay::secondsAllowed() const {
  return options_.secondsAllowedAfter(oracle_.slowestSeconds());
}

void Replay::say(const std::string& line) const {
  if (options_.json) return printNote(line);
  fmt::print("{}\n", line);
  flushOutput();
}

}  // namespace tusk::cli::site
