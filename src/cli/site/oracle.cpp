#include "cli/site/oracle.h"

#include <fmt/format.h>

#include <thread>

namespace tusk::cli::site {
namespace {

// A page is wrong only if the interpreter has given it this often in all, and has just done so.
constexpr size_t kLeastPages = 100;
constexpr size_t kPagesPerChance = 4;
constexpr size_t kLeastNewPages = 3;
// What a site shows to one visitor in a hundred is then missed once in 20,000 times.
constexpr size_t kPagesForRarity = 1000;
// Some parts vary only from one process to the next.
constexpr size_t kPagesPerProcess = 25;

void awaitNextSecond() {
  // time() reads a clock that lags by a tick.
  constexpr std::chrono::milliseconds kLag{20};
  std::this_thread::sleep_until(
      std::chrono::ceil<std::chrono::seconds>(std::chrono::system_clock::now()) + kLag);
}

}  // namespace

Oracle::Oracle(const Server& server, const RequestList& list, double secondsAllowed)
    : list_{list},
      pool_{server, list.root, false},
      secondsAllowed_{secondsAllowed},
      expectations_(list.requests.size()),
      isPlayable_(list.requests.size(), true) {}

void Oracle::study(StatusLine& status) {
  const size_t count = list_.requests.size();
  for (size_t step = 0; step < 2 * count; ++step) {
    status.showNowAndThen(fmt::format("Learning what varies: {} of {}", step + 1, 2 * count));
    if (step == count) {
      pool_.stop();
      awaitNextSecond();
    }
    const size_t request = step % count;
    isPlayable_[request] = isPlayable_[request] && ask(request);
  }
}

std::optional<Difference> Oracle::judge(size_t request, const Page& page, size_t chances) {
  return lookFor(request, page, kLeastPages + kPagesPerChance * chances);
}

std::optional<Difference> Oracle::judgeRarity(size_t request, const Page& page) {
  return lookFor(request, page, kPagesForRarity);
}

std::optional<Difference> Oracle::lookFor(size_t request, const Page& page, size_t pages) {
  const Expectation& expected = expectations_[request];
  const size_t enough = std::max(pages, expected.pagesSeen() + kLeastNewPages);
  for (size_t asked = 1; expected.differenceFrom(page) && expected.pagesSeen() < enough; ++asked) {
    if (asked % kPagesPerProcess == 0) pool_.stop();
    if (!ask(request)) break;
  }
  return expected.differenceFrom(page);
}

bool Oracle::ask(size_t request) {
  const auto started = std::chrono::steady_clock::now();
  const Page page = pool_.fetch(list_.requests[request], secondsAllowed_);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started;
  if (page.isServed) slowestSeconds_ = std::max(slowestSeconds_, taken.count());
  expectations_[request].learn(page);
  return page.isServed;
}

}  // namespace tusk::cli::site
