#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tusk::cli {

// A program to run to its end, with its output captured.
struct Launch {
  std::vector<std::string> command;
  std::map<std::string, std::string> environment = {};  // Added to this process's own.
  // Each run that asks for it gets the same bytes: those of this process's standard input.
  bool withInput = false;
  std::optional<double> secondsAllowed = {};
  std::function<void()> whileWaiting = {};  // Called several times a second.
};

struct Outcome {
  // "exit status 3", say.
  std::string describeEnd() const;
  bool succeeded() const { return status == 0 && signal == 0 && !cutShort; }

  std::string output;
  std::string errors;
  int status = 0;
  int signal = 0;
  bool cutShort = false;  // It took too long, or printed too much.
  double seconds = 0;
};

// Thrown when a signal asks this process to end, so that it removes its temporary files first.
struct Interrupted {
  void endProcess() const;

  int signal;
};

Outcome capture(const Launch& launch);
[[noreturn]] void replaceProcess(const std::vector<std::string>& command);

}  // namespace tusk::cli
