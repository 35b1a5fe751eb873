#pragma once

#include "cli/site/oracle.h"

namespace tusk::cli::site {

// Plays an application's requests under Tusk, and has each page judged.
class Replay {
 public:
  static constexpr size_t kUntilWarm = SIZE_MAX;

  struct Result {
    std::optional<Difference> difference = {};
    // One that another run has not brought again, and so may be the application's own.
    std::optional<Difference> unconfirmed = {};
    size_t played = 0;
    bool hasSettled = false;
  };

  // Says what is going to run, and then studies the pages on the interpreter.
  Replay(const SiteOptions& site, const ComparisonOptions& options);

  // From a cold start, with these settings above all others, up to the first difference.
  Result play(const IniLines& settings, size_t mostRequests = kUntilWarm);
  // Throws if the last run has shown nothing, because no compiled code ran in it.
  void requireCompiledCode() const;

  TranslationLog log() const { return TranslationLog::read(scratch_.file("log")); }
  const RequestList& list() const { return list_; }
  const Server& server() const { return server_; }
  const Oracle& oracle() const { return oracle_; }

 private:
  // A page that the interpreter has not been seen to give.
  struct Lapse {
    size_t request;
    size_t number;  // In its run, from 1.
    Page page;
    bool isCertain;  // The worker is lost, or the page stays wrong.
  };
  struct Run {
    std::optional<Lapse> lapse;
    size_t played;
    bool hasSettled;
  };

  void announce() const;
  void leaveOutUnplayable();
  Run runOnce(const IniLines& settings, size_t mostRequests);
  bool staysWrong(Pool& pool, size_t request, size_t chances);
  std::optional<Difference> differenceOf(const Lapse& lapse) const;
  double secondsAllowed() const;
  void say(const std::string& line) const;

  const ComparisonOptions& options_;
  RequestList list_;
  Server server_;
  Oracle oracle_;
  TemporaryDirectory scratch_;
};

}  // namespace tusk::cli::site
