#pragma once

#include <string>

namespace host {

// One GET request on a connection of its own. The page is kept back until PHP is done with it.
class Exchange {
 public:
  // Returns false if no request has come within the listener's time limit.
  bool accept(int listener);
  // Does nothing but forget the page if there is no client.
  void answer();

  std::string path;
  std::string query;
  std::string page;

 private:
  int connection_ = -1;
};

}  // namespace host
