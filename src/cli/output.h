#pragma once

#include <chrono>
#include <string>

// The standard streams, any of which may be closed or full.
namespace tusk::cli {

// Makes a write that fails give an error: not a signal, and not bytes in some other file.
void guardStandardStreams();
// Throws std::system_error if anything that was printed is lost.
void flushOutput();
bool isStandardOutput(const std::string& path);
// A line on standard error. There is nowhere to complain if that fails.
void printNote(const std::string& line);

// A line that is rewritten in place. Only on a terminal, and gone again at the end.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  ~StatusLine() { show(""); }

  void show(const std::string& text);
  // For a text that changes faster than anyone reads.
  void showNowAndThen(const std::string& text);

 private:
  std::chrono::steady_clock::time_point lastShown_;
};

}  // namespace tusk::cli
