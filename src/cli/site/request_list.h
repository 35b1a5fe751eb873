#pragma once

#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/json.h"
#include "cli/site/routing.h"

namespace tusk::cli::site {

// The options that name an application and its requests.
struct SiteOptions {
  void addOptionsTo(Command& command);
  bool isGiven() const { return !requests.empty() || !root.empty(); }

  std::string requests;
  std::string root;
  std::string host = Address{}.host;
  int limit = 5000;
};

struct Request {
  Address address;
  Route route;
  int line;  // The first that asks for it.
};

// The lines that are not played, by reason.
class Omissions {
 public:
  void add(const std::string& reason, int line);

  bool isEmpty() const { return tallies_.empty(); }
  // "2 lines (the first is line 7): not GET", say.
  std::vector<std::string> describe() const;
  Json toJson() const;

 private:
  struct Tally {
    std::string reason;
    int lines;
    int firstLine;
  };

  std::vector<Tally> tallies_;
};

// A list of URLs or an access log.
struct RequestList {
  // Throws unless there is something to play.
  static RequestList read(const SiteOptions& options);

  std::string root;
  std::vector<Request> requests;  // Each address once.
  std::vector<size_t> order;      // Their indexes, with the file's repeats.
  Omissions omissions;
};

}  // namespace tusk::cli::site
