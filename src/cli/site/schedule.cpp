#include "cli/site/schedule.h"

#include <algorithm>
#include <set>

namespace tusk::cli::site {
namespace {

// Tusk counts for a fifth as many requests again before it retranslates.
constexpr size_t kCensusShare = 5;
// The coldest code that Tusk takes up needs 100 requests to be profiled, and 80 to be optimised.
constexpr size_t kQuietRequests = 200;
constexpr size_t kMostFurtherRequests = 4000;
// A place that is compiled more often is in code that no request keeps, such as that of eval().
constexpr int kMostVersions = 12;

}  // namespace

Schedule::Schedule(std::vector<size_t> order, size_t retranslatesAfter, const std::string& logPath)
    : order_{std::move(order)},
      retranslatedAt_{retranslatesAfter + retranslatesAfter / kCensusShare},
      log_{logPath} {}

std::optional<size_t> Schedule::next() {
  if (!lastRound_) {
    readLog();
    if (!isWarmUpOver()) return order_[played_++ % order_.size()];
    const std::set<size_t> distinct{order_.begin(), order_.end()};
    lastRound_.emplace(distinct.rbegin(), distinct.rend());
  }
  if (lastRound_->empty()) return {};
  const size_t request = lastRound_->back();
  lastRound_->pop_back();
  ++played_;
  return request;
}

bool Schedule::hasSettled() const {
  return played_ >= std::max(retranslatedAt_, lastCompiledAt_) + kQuietRequests;
}

void Schedule::readLog() {
  log_.clear();
  for (std::string line; std::getline(log_, line);) {
    const std::string place = line.substr(0, line.rfind(' '));
    if (place != "entered" && ++timesLogged_[place] <= kMostVersions) lastCompiledAt_ = played_;
  }
}

bool Schedule::isWarmUpOver() const {
  return played_ >= order_.size() &&
         (hasSettled() || played_ >= retranslatedAt_ + kMostFurtherRequests);
}

}  // namespace tusk::cli::site
