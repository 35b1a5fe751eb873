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
  // If it is to be cut short, its processes get this signal and some time, before they are killed.
  // Ctrl-C then cuts it short too, and does not end this process.
  int stopSignal = 0;
};

struct Outcome {
  // "exit status 3", say.
  std::string describeEnd() const;
  bool succeeded() const { return status == 0 && signal == 0 && !cutShort; }

  std::string output;
  std::string errors;
  int status = 0;
  int signal = 0;
  bool cutShort = false;       // It took too long, or printed too much.
  bool isInterrupted = false;  // Or it was cut short by Ctrl-C.
  double seconds = 0;
  double cpuSeconds = 0;  // User and system time, with that of the children it has waited for.
};

// Thrown when a signal asks this process to end, so that it removes its temporary files first.
struct Interrupted {
  void endProcess() const;

  int signal;
};

// Notes the signals that would end this process, for throwIfInterrupted().
class SignalScope {
 public:
  SignalScope();
  SignalScope(const SignalScope&) = delete;
  ~SignalScope();

 private:
  std::map<int, void (*)(int)> earlierHandlers_;
};

void throwIfInterrupted();
// Whether that signal is SIGINT, which then is forgotten.
bool takeControlC();

// A server. It is killed, with all that it has started, when this ends.
class Daemon {
 public:
  // Its output is appended to the file.
  Daemon(const Launch& launch, const std::string& outputPath);
  Daemon(const Daemon&) = delete;
  ~Daemon();

  // Nothing while it runs.
  std::optional<Outcome> outcome() const;

 private:
  int id_;
};

Outcome capture(const Launch& launch);
[[noreturn]] void replaceProcess(const std::vector<std::string>& command);

}  // namespace tusk::cli
