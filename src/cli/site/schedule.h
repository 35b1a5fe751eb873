#pragma once

#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tusk::cli::site {

// The requests of one run: the list, round and round until Tusk has warmed up, and then each of its
// addresses once more, so that all meet the final code.
class Schedule {
 public:
  // It follows the warm-up in the pool's tusk.log, which must exist.
  Schedule(std::vector<size_t> order, size_t retranslatesAfter, const std::string& logPath);

  std::optional<size_t> next();
  size_t played() const { return played_; }
  // False if it has given up waiting for compiling to end.
  bool hasSettled() const;

 private:
  void readLog();
  bool isWarmUpOver() const;

  std::vector<size_t> order_;
  std::optional<std::vector<size_t>> lastRound_;  // What is left of it, backwards.
  size_t retranslatedAt_;
  size_t played_ = 0;
  size_t lastCompiledAt_ = 0;
  std::ifstream log_;
  std::map<std::string, int> timesLogged_;
};

}  // namespace tusk::cli::site
