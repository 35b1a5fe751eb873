#include "jit/crash_guard.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <ranges>

#include "files/descriptor.h"
#include "insight/native_stack.h"
#include "jit/culprit.h"
#include "jit/jit.h"
#include "jit/trace.h"
#include "zend/names.h"

namespace tusk::jit {
namespace {

// Large enough not to allocate.
using Line = fmt::basic_memory_buffer<char, 2048>;

constexpr int kFatalSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
constexpr timespec kPause{0, 1'000'000};
constexpr int kMostPauses = 2000;

// Handlers belong to the process, and outlive a Server if another handler has been put over them.
struct Guard {
  enum class State : uint8_t { Disarmed, Changing, Armed };

  std::atomic<State> state = State::Disarmed;
  struct sigaction earlierActions[std::size(kFatalSignals)];
  std::atomic<pid_t> reporter = 0;  // The thread that is saying its last words.
} guard;

bool beginChange(Guard::State from) {
  return guard.state == from && guard.state.compare_exchange_strong(from, Guard::State::Changing);
}

std::string_view textOf(const Line& line) { return {line.data(), line.size()}; }

bool isSameFunction(const AddedExclusion& added, std::string_view name, std::string_view file) {
  return added.isComplete && added.isCrash() && added.item.view() == name &&
         added.file.view() == file;
}

// Null if another worker has done it. The caller publishes it.
AddedExclusion* noteCrashIn(const profile::FunctionRecord& record, uint32_t line, int signal) {
  Line name;
  zend::appendNameOf(*record.code, fmt::appender{name});
  const std::string_view file = zend::view(record.code->filename);
  for (const AddedExclusion& added : server.controls->added()) {
    if (isSameFunction(added, textOf(name), file)) return nullptr;
  }
  const bool fits = name.size() <= decltype(AddedExclusion::item)::kLimit;
  AddedExclusion* added = fits ? server.controls->reserve() : nullptr;
  if (added == nullptr) {
    server.controls->isDisabled = true;
    return nullptr;
  }
  added->author = zend::requestIdentity();
  added->item.assign(textOf(name));
  added->signal = signal;
  added->line = line;
  added->origin = record.origin;
  added->file.assign(file);
  return added;
}

void describe(const Culprit& culprit, int signal, Line& line) {
  const fmt::appender out{line};
  fmt::format_to(out, "Tusk: process {} dies of SIG{} in {} ", getpid(), sigabbrev_np(signal),
                 culprit.activity);
  zend::appendNameOf(*culprit.record->code, out);
  fmt::format_to(out, " at {}:{}", zend::view(culprit.record->code->filename), culprit.line);
  if (const insight::Translation* translation = culprit.translation) {
    fmt::format_to(out, ", in translation {} of ", translation->version);
    zend::appendNameOf(*translation->record->code, out);
    fmt::format_to(out, " at {}", fmt::ptr(translation->hot.data()));
  }
  fmt::format_to(out, "; the function is interpreted from now on");
}

// As PHP's log has it. The C library's calendar takes a lock.
void appendTime(fmt::appender out) {
  using namespace std::chrono;
  constexpr std::string_view kMonths = "JanFebMarAprMayJunJulAugSepOctNovDec";
  const auto now = floor<seconds>(system_clock::now());
  const year_month_day date{floor<days>(now)};
  const hh_mm_ss time{now - floor<days>(now)};
  fmt::format_to(out, "[{:02}-{}-{} {:02}:{:02}:{:02} UTC] ", static_cast<unsigned>(date.day()),
                 kMonths.substr(size_t{3} * (static_cast<unsigned>(date.month()) - 1), 3),
                 static_cast<int>(date.year()), time.hours().count(), time.minutes().count(),
                 time.seconds().count());
}

// FPM gives its workers /dev/null, unless it is told to catch their output.
bool isStandardErrorRead() {
  struct stat error {};
  struct stat null {};
  return fstat(STDERR_FILENO, &error) == 0 &&
         (!S_ISCHR(error.st_mode) ||
          (stat("/dev/null", &null) == 0 && error.st_rdev != null.st_rdev));
}

// Where the last words go: PHP's error log, or else standard error, or else a later request.
class LastWords {
 public:
  void say(Line& line) {
    std::replace_if(
        line.begin(), line.end(), [](unsigned char byte) { return byte < ' '; }, '?');
    line.push_back('\n');
    if (isPostponed()) {
      if (postponed_.size() + line.size() <= postponed_.capacity()) postponed_.append(line);
      return;
    }
    Line whole;
    if (file_.isOpen()) appendTime(fmt::appender{whole});
    whole.append(line);
    std::ignore =
        write(file_.isOpen() ? file_.number() : STDERR_FILENO, whole.data(), whole.size());
  }

  void leaveIn(AddedExclusion& added) const {
    added.report.assign({postponed_.data(), postponed_.size()});
    added.awaitsLogging = isPostponed();
  }

 private:
  static bool usesSyslog() {
    return PG(error_log) != nullptr && std::strcmp(PG(error_log), "syslog") == 0;
  }
  bool isPostponed() const { return !file_.isOpen() && !hasStandardError_; }

  const files::Descriptor file_{
      PG(error_log) == nullptr || usesSyslog()
          ? -1
          : open(PG(error_log), O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0644)};
  const bool hasStandardError_ =
      isStandardErrorRead() && !(usesSyslog() && server.settings.isServer);
  // Not on the stack, which may be a small one for signals.
  static inline fmt::basic_memory_buffer<char, decltype(AddedExclusion::report)::kLimit>
      postponed_{};
};

void report(const Culprit& culprit, int signal) {
  Controls& controls = *server.controls;
  ++controls.crashes;
  // The fault may lie in either an inlined function or the one around it.
  const insight::Translation* translation = culprit.translation;
  if (translation != nullptr && translation->record != culprit.record) {
    const profile::FunctionRecord& outer = *translation->record;
    if (auto* added = noteCrashIn(outer, outer.oplines[translation->start].lineno, signal))
      controls.publish(*added);
  }
  AddedExclusion* added = noteCrashIn(*culprit.record, culprit.line, signal);
  if (added != nullptr) controls.publish(*added);

  LastWords words;
  Line line;
  describe(culprit, signal, line);
  words.say(line);
  for (size_t index = traceLength(); index-- > 0;) {
    line.clear();
    fmt::format_to(fmt::appender{line}, "Tusk: trace -{}: ", traceLength() - index);
    describeTraceEntry(index, fmt::appender{line});
    words.say(line);
  }
  if (added == nullptr) return;
  words.leaveIn(*added);
  ++controls.generation;
}

// Threads that run the same code crash together, and the first must get to exclude it. False at a
// second fault of that thread.
bool waitForTurn() {
  for (int pauses = 0; pauses < kMostPauses; ++pauses) {
    pid_t reporter = 0;
    if (guard.reporter.compare_exchange_strong(reporter, gettid())) return true;
    if (reporter == gettid()) break;
    nanosleep(&kPause, nullptr);
  }
  return false;
}

void onFatalSignal(int signal, siginfo_t* info, void* context) {
  insight::escapeFromUnwinder();
  const int error = errno;
  if (waitForTurn()) {
    const auto culprit = guard.state == Guard::State::Armed
                             ? findCulprit(*info, *static_cast<ucontext_t*>(context))
                             : std::nullopt;
    if (culprit) report(*culprit, signal);
    disarmCrashGuard();
    guard.reporter = 0;
  }
  // A later handler may have called this one, and is then still in place.
  const auto index = std::ranges::find(kFatalSignals, signal) - kFatalSignals;
  sigaction(signal, &guard.earlierActions[index], nullptr);
  // It comes again as this returns, with the same details and registers.
  syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), signal, info);
  errno = error;
}

}  // namespace

void armCrashGuard() {
  if (!beginChange(Guard::State::Disarmed)) return;
  struct sigaction action {};
  action.sa_sigaction = onFatalSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (struct sigaction* earlier = guard.earlierActions; const int signal : kFatalSignals) {
    struct sigaction current {};
    sigaction(signal, &action, &current);
    if (current.sa_sigaction != onFatalSignal) *earlier = current;
    if (current.sa_handler == SIG_IGN) sigaction(signal, &current, nullptr);
    ++earlier;
  }
  guard.state = Guard::State::Armed;
}

void disarmCrashGuard() {
  if (!beginChange(Guard::State::Armed)) return;
  for (const struct sigaction* earlier = guard.earlierActions; const int signal : kFatalSignals) {
    struct sigaction current {};
    sigaction(signal, nullptr, &current);
    if (current.sa_sigaction == onFatalSignal) sigaction(signal, earlier, nullptr);
    ++earlier;
  }
  guard.state = Guard::State::Disarmed;
}

std::vector<const AddedExclusion*> visibleCrashes() {
  std::vector<const AddedExclusion*> crashes;
  zend::FileAccess files;
  for (const AddedExclusion& added : server.controls->added()) {
    const auto isListed = [&](const AddedExclusion* listed) {
      return isSameFunction(added, listed->item.view(), listed->file.view());
    };
    if (!added.isComplete || !added.isCrash() || std::ranges::any_of(crashes, isListed)) continue;
    const std::string_view file = added.file.view();
    if (added.author == zend::requestIdentity() ? files.mayKnowOwn(file)
                                                : files.mayKnow(file, added.origin))
      crashes.push_back(&added);
  }
  return crashes;
}

void logEarlierCrashes() {
  const uint32_t generation = server.controls->generation;
  if (std::exchange(thisThread->loggedGeneration, generation) == generation) return;
  for (AddedExclusion& added : server.controls->added()) {
    if (!added.awaitsLogging || added.author != zend::requestIdentity() ||
        !added.awaitsLogging.exchange(false))
      continue;
    for (const auto line : added.report.view() | std::views::split('\n')) {
      const std::string text(line.begin(), line.end());
      if (!text.empty()) php_log_err(text.c_str());
    }
  }
}

}  // namespace tusk::jit
