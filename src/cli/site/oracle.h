#pragma once

#include "cli/output.h"
#include "cli/site/expectation.h"
#include "cli/site/pool.h"

namespace tusk::cli::site {

// Says whether a page is right, by asking a pool without Tusk.
class Oracle {
 public:
  Oracle(const Server& server, const RequestList& list, double secondsAllowed);

  // Plays each request twice, in other processes and other seconds, to learn what varies.
  void study(StatusLine& status);
  // Before it calls a page wrong, it gives the interpreter several times the `chances` that Tusk
  // has had to show something rare.
  std::optional<Difference> judge(size_t request, const Page& page, size_t chances);
  // For a page that Tusk gives only now and then, as the interpreter may too. It asks much longer.
  std::optional<Difference> judgeRarity(size_t request, const Page& page);

  const Expectation& expectation(size_t request) const { return expectations_[request]; }
  // False if the interpreter itself has crashed or hung on it while it was studied.
  bool isPlayable(size_t request) const { return isPlayable_[request]; }
  double slowestSeconds() const { return slowestSeconds_; }

 private:
  // Asks until the page fits, or the interpreter has served this many in all.
  std::optional<Difference> lookFor(size_t request, const Page& page, size_t pages);
  // Returns whether the page was served.
  bool ask(size_t request);

  const RequestList& list_;
  Pool pool_;
  double secondsAllowed_;
  double slowestSeconds_ = 0;
  std::vector<Expectation> expectations_;
  std::vector<bool> isPlayable_;
};

}  // namespace tusk::cli::site
