#include "cli/site/sampling.h"

#include <fmt/format.h>

#include <set>
#include <thread>

#include "cli/output.h"
#include "cli/site/dump_page.h"
#include "cli/site/pool.h"
#include "cli/site/schedule.h"
#include "cli/text.h"
#include "dump/combine.h"

namespace tusk::cli::site {
namespace {

constexpr int kUsualSeconds = 5;
constexpr double kSecondsForRequest = 60;
constexpr std::chrono::milliseconds kNap{50};

void repeatFor(int seconds, const std::function<void()>& step) try {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds{seconds};
  for (; std::chrono::steady_clock::now() < end; throwIfInterrupted()) step();
} catch (const Interrupted&) {
  if (!takeControlC()) throw;
}

// Plays each address once. An error page is timed like any other, but is seldom what was meant.
void tryRequests(Pool& pool, RequestList& list, std::vector<std::string>& notices) {
  std::set<size_t> lost;
  Omissions failures;
  for (size_t index = 0; index < list.requests.size(); ++index) {
    const Request& request = list.requests[index];
    const Page page = pool.fetch(request, kSecondsForRequest);
    if (!page.isServed) {
      lost.insert(index);
      list.omissions.add(page.end, request.line);
    } else if (page.end >= "status 400") {
      failures.add(page.end, request.line);
    }
  }
  std::erase_if(list.order, [&](size_t request) { return lost.contains(request); });
  if (list.order.empty())
    throw std::runtime_error{"no request is served: " + list.omissions.describe().back()};
  for (const std::string& omission : list.omissions.describe())
    notices.push_back("Left out " + omission + ".");
  for (const std::string& failure : failures.describe())
    notices.push_back("The figures include error pages, for " + failure + ".");
}

IniLines settingsFor(const Server& server, const DumpPage& page, const std::string& log) {
  IniLines settings{"tusk.inspect=1",
                    "tusk.inspect_file=", "opcache.restrict_api=", iniLine("tusk.log", log)};
  if (!server.openBasedir().empty())
    settings.push_back(iniLine("open_basedir", server.openBasedir() + ":" + page.folder()));
  return settings;
}

}  // namespace

Inspection sampleRequests(const SiteOptions& site, const PhpChoice& php, int seconds) {
  RequestList list = RequestList::read(site);
  const Server server{php, false};
  printNote(fmt::format(
      "Playing {} on {}, in {}.\nThe requests really run, each many times: what they write, send "
      "or delete, they do for real.",
      counted(list.order.size(), "request"), server.describe(), list.root));
  const DumpPage dumpPage;
  const TemporaryDirectory scratch;
  const std::string log = scratch.file("log");
  writeFile(log, "");
  Pool pool{server, list.root, true, settingsFor(server, dumpPage, log)};
  Inspection inspection;
  tryRequests(pool, list, inspection.notices);

  StatusLine status;
  const auto play = [&](size_t index, const char* purpose, size_t number) {
    status.showNowAndThen(fmt::format("{}: request {}", purpose, number));
    const Request& request = list.requests[index];
    const Page page = pool.fetch(request, kSecondsForRequest);
    if (!page.isServed) throw std::runtime_error{request.address.url() + ": " + page.end};
  };
  // Without opcache, no request finds what another has compiled.
  if (server.hasOpcache()) {
    Schedule schedule{list.order, server.retranslatesAfter(), log};
    while (const std::optional<size_t> next = schedule.next())
      play(*next, "Warming up", schedule.played());
  }
  const dump::Dump warm = dumpPage.fetch(pool.socket());
  size_t played = 0;
  // A stride that is prime takes from all of a long log, and still comes to each line.
  constexpr size_t kStride = 1'000'003;
  repeatFor(seconds > 0 ? seconds : kUsualSeconds, [&] {
    play(list.order[played * kStride % list.order.size()], "Sampling", played + 1);
    ++played;
  });
  inspection.dump = dumpPage.fetch(pool.socket());
  dump::subtractSamples(inspection.dump, warm);
  if (played < list.order.size()) {
    inspection.notices.push_back(
        fmt::format("The time was enough for {} of the {}; --duration gives more.", played,
                    counted(list.order.size(), "request")));
  }
  return inspection;
}

Inspection samplePool(const std::string& socket, const std::string& folder, int seconds) {
  const SignalScope signals;
  const DumpPage dumpPage{folder};
  dump::Dump first = dumpPage.fetch(socket);
  if (seconds == 0 || !first.inspected) return {std::move(first)};
  StatusLine status;
  status.show("Sampling for " + counted(seconds, "second"));
  repeatFor(seconds, [] { std::this_thread::sleep_for(kNap); });
  Inspection inspection{dumpPage.fetch(socket)};
  dump::subtractSamples(inspection.dump, first);
  return inspection;
}

}  // namespace tusk::cli::site
