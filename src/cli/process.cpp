#include "cli/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <climits>
#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

#include "files/descriptor.h"

namespace tusk::cli {
namespace {

constexpr size_t kOutputLimit = size_t{1} << 30;
constexpr int kTickMilliseconds = 100;
constexpr int kSecondsToStop = 5;

volatile std::sig_atomic_t pendingSignal = 0;

struct Pipe {
  Pipe() {
    if (pipe2(ends, O_CLOEXEC) != 0)
      throw std::system_error{errno, std::generic_category(), "pipe"};
  }
  Pipe(const Pipe&) = delete;
  ~Pipe() {
    shut(0);
    shut(1);
  }
  void shut(int end) {
    if (ends[end] >= 0) close(ends[end]);
    ends[end] = -1;
  }

  int ends[2] = {};
};

// Returns false at the end of the file.
bool readMore(int descriptor, std::string& text) {
  char buffer[1 << 16];
  const ssize_t count = read(descriptor, buffer, sizeof buffer);
  if (count > 0) text.append(buffer, count);
  return count > 0;
}

// Standard input is read only as fast as a child takes it, since it may never end.
struct RecordedInput {
  std::string bytes;
  bool ended = isatty(STDIN_FILENO) != 0;
} recorded;

std::vector<char*> pointersTo(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environmentOf(const Launch& launch) {
  std::vector<std::string> environment;
  for (const auto& [name, value] : launch.environment) environment.push_back(name + "=" + value);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!launch.environment.contains({*entry, std::strcspn(*entry, "=")}))
      environment.emplace_back(*entry);
  }
  return environment;
}

double secondsOf(const timeval& time) {
  return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

[[noreturn]] void becomeDaemon(const Launch& launch, const std::string& outputPath) {
  constexpr int kCannotRun = 127;
  setpgid(0, 0);
  // It must not outlive even a killed command, nor leave core files in the user's folders.
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  const int output = open(outputPath.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  execvpe(launch.command[0].c_str(), pointersTo(launch.command).data(),
          pointersTo(environmentOf(launch)).data());
  _exit(kCannotRun);
}

class Child {
 public:
  explicit Child(const Launch& launch) {
    const std::vector<std::string> environment = environmentOf(launch);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_.ends[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output_.ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, errors_.ends[1], STDERR_FILENO);
    // In a group of its own, it can be stopped with all that it has started.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int error =
        posix_spawnp(&id_, launch.command[0].c_str(), &actions, &attributes,
                     pointersTo(launch.command).data(), pointersTo(environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
      throw std::system_error{error, std::generic_category(), "cannot run " + launch.command[0]};
    input_.shut(0);
    output_.shut(1);
    errors_.shut(1);
    if (!launch.withInput) input_.shut(1);
    end_.emplace(static_cast<int>(syscall(SYS_pidfd_open, id_, 0)));
  }

  // Waits a moment, and moves what bytes it can. Returns false once the child has ended, and
  // all that it has started have closed their output.
  bool exchange(Outcome& outcome) {
    const bool hasInput = fed_ < recorded.bytes.size();
    if (!hasInput && recorded.ended) input_.shut(1);
    pollfd watched[] = {{output_.ends[0], POLLIN, 0},
                        {errors_.ends[0], POLLIN, 0},
                        {hasInput ? input_.ends[1] : -1, POLLOUT, 0},
                        {!hasInput && input_.ends[1] >= 0 ? STDIN_FILENO : -1, POLLIN, 0},
                        {end_ ? end_->number() : -1, POLLIN, 0}};
    if (poll(watched, std::size(watched), kTickMilliseconds) <= 0) return true;
    if (watched[0].revents != 0 && !readMore(output_.ends[0], outcome.output)) output_.shut(0);
    if (watched[1].revents != 0 && !readMore(errors_.ends[0], outcome.errors)) errors_.shut(0);
    if (watched[2].revents != 0) feed();
    if (watched[3].revents != 0) recorded.ended = !readMore(STDIN_FILENO, recorded.bytes);
    if (watched[4].revents != 0) end_.reset();
    return output_.ends[0] >= 0 || errors_.ends[0] >= 0 || (end_ && end_->isOpen());
  }

  // The signal is repeated, since one may come just before a process begins to wait.
  void askToStop(int signal) {
    for (int sent = 0; sent < kSecondsToStop; ++sent) {
      kill(-id_, signal);
      const auto next = std::chrono::steady_clock::now() + std::chrono::seconds{1};
      while (std::chrono::steady_clock::now() < next) {
        Outcome rest;
        if (pendingSignal != 0 || !exchange(rest)) return;
      }
    }
  }

  void stop() const { kill(-id_, SIGKILL); }

  void wait(Outcome& outcome) {
    input_.shut(1);
    int status = 0;
    rusage usage{};
    wait4(id_, &status, 0, &usage);
    outcome.cpuSeconds = secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    outcome.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  }

 private:
  void feed() {
    const std::string_view part = std::string_view{recorded.bytes}.substr(fed_, PIPE_BUF);
    if (write(input_.ends[1], part.data(), part.size()) < 0) input_.shut(1);
    fed_ += part.size();
  }

  Pipe input_;
  Pipe output_;
  Pipe errors_;
  pid_t id_ = 0;
  std::optional<files::Descriptor> end_;  // Readable once it has ended, from Linux 5.3 on.
  size_t fed_ = 0;
};

}  // namespace

std::string Outcome::describeEnd() const {
  if (cutShort) return "no end within the limit";
  if (signal != 0) return fmt::format("signal {} ({})", signal, strsignal(signal));
  return fmt::format("exit status {}", status);
}

void Interrupted::endProcess() const { std::raise(signal); }

SignalScope::SignalScope() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    earlierHandlers_[number] = std::signal(number, [](int received) { pendingSignal = received; });
    if (earlierHandlers_[number] == SIG_IGN) std::signal(number, SIG_IGN);
  }
}

SignalScope::~SignalScope() {
  for (const auto& [number, handler] : earlierHandlers_) std::signal(number, handler);
}

void throwIfInterrupted() {
  if (pendingSignal != 0) throw Interrupted{pendingSignal};
}

bool takeControlC() { return pendingSignal == SIGINT && std::exchange(pendingSignal, 0) != 0; }

Daemon::Daemon(const Launch& launch, const std::string& outputPath) : id_{fork()} {
  if (id_ < 0)
    throw std::system_error{errno, std::generic_category(), "cannot run " + launch.command[0]};
  if (id_ == 0) becomeDaemon(launch, outputPath);
  setpgid(id_, id_);  // The child may not have come to it yet.
}

Daemon::~Daemon() {
  kill(-id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::optional<Outcome> Daemon::outcome() const {
  siginfo_t end{};
  // It stays a zombie, so that its id is not given to a stranger before the kill.
  if (waitid(P_PID, id_, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid == 0) return {};
  Outcome outcome;
  (end.si_code == CLD_EXITED ? outcome.status : outcome.signal) = end.si_status;
  return outcome;
}

Outcome capture(const Launch& launch) {
  const SignalScope signals;
  const auto started = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return std::chrono::duration<double>{std::chrono::steady_clock::now() - started}.count();
  };
  Child child{launch};
  Outcome outcome;
  while (!outcome.cutShort && child.exchange(outcome)) {
    if (launch.whileWaiting) launch.whileWaiting();
    outcome.cutShort = pendingSignal != 0 ||
                       (launch.secondsAllowed && elapsed() > *launch.secondsAllowed) ||
                       outcome.output.size() + outcome.errors.size() > kOutputLimit;
  }
  if (outcome.cutShort && launch.stopSignal != 0) {
    outcome.isInterrupted = takeControlC();
    if (pendingSignal == 0) child.askToStop(launch.stopSignal);
  }
  if (outcome.cutShort) child.stop();
  child.wait(outcome);
  outcome.seconds = elapsed();
  throwIfInterrupted();
  return outcome;
}

void replaceProcess(const std::vector<std::string>& command) {
  execvp(command[0].c_str(), pointersTo(command).data());
  throw std::system_error{errno, std::generic_category(), "cannot run " + command[0]};
}

}  // namespace tusk::cli
