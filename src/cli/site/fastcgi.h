#pragma once

#include <chrono>
#include <map>
#include <string>

// The client's side of FastCGI, on a unix socket.
namespace tusk::cli::site::fastcgi {

using Deadline = std::chrono::steady_clock::time_point;

struct Reply {
  enum class End { Complete, Dropped, Endless };

  End end = End::Dropped;
  std::string output;
  std::string errors;
};

// A request without a body.
Reply request(const std::string& socket, const std::map<std::string, std::string>& variables,
              Deadline deadline);
// Asks a question that runs no PHP code, which only an idle worker answers.
Reply::End ping(const std::string& socket, Deadline deadline);

}  // namespace tusk::cli::site::fastcgi
