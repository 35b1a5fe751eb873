#pragma once

#include <optional>

#include "cli/files.h"
#include "cli/process.h"
#include "cli/site/page.h"
#include "cli/site/request_list.h"
#include "cli/site/server.h"

namespace tusk::cli::site {

// One worker, on a socket in a private directory. It starts when it is needed.
class Pool {
 public:
  // `settings` override all others.
  Pool(const Server& server, std::string root, bool withTusk, const IniLines& settings = {});

  // Returns once the worker is idle again, so what it does after the response counts too.
  Page fetch(const Request& request, double secondsAllowed);
  // The next request gets a new process, with empty caches.
  void stop() { daemon_.reset(); }
  std::string socket() const { return directory_.file("socket"); }

 private:
  void start();
  std::optional<std::string> death() const;
  std::string awaitDeath() const;

  SignalScope signals_;
  TemporaryDirectory directory_;
  std::string root_;
  Launch launch_;
  std::optional<Daemon> daemon_;
};

}  // namespace tusk::cli::site
