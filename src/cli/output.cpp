#include "cli/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <system_error>

namespace tusk::cli {

void guardStandardStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // It takes the lowest free number, refuses writes, and is closed again for `tusk run`.
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY | O_CLOEXEC);
  }
  for (const int signal : {SIGPIPE, SIGXFSZ}) {
    // Unlike SIG_IGN, a handler is not passed on to PHP.
    if (std::signal(signal, [](int) {}) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

void flushOutput() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw std::system_error{errno, std::generic_category()};
}

bool isStandardOutput(const std::string& path) {
  struct stat file {};
  struct stat output {};
  return stat(path.c_str(), &file) == 0 && fstat(STDOUT_FILENO, &output) == 0 &&
         file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

void printNote(const std::string& line) { std::fputs((line + "\n").c_str(), stderr); }

void StatusLine::show(const std::string& text) {
  lastShown_ = std::chrono::steady_clock::now();
  if (isatty(STDERR_FILENO) != 0) std::fputs(("\r\x1b[K" + text).c_str(), stderr);
}

void StatusLine::showNowAndThen(const std::string& text) {
  constexpr std::chrono::milliseconds kPause{100};
  if (std::chrono::steady_clock::now() - lastShown_ > kPause) show(text);
}

}  // namespace tusk::cli
