#include "insight/sampler.h"

#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <ctime>

#include "insight/php_stack.h"
#include "insight/thread.h"

namespace tusk::insight {
namespace {

constexpr long kMillisecond = 1'000'000;

int64_t threadNanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * 1000 * kMillisecond + now.tv_nsec;
}

void takeSample(const ucontext_t& context, uint64_t milliseconds) {
  CallTree* tree = CallTree::of(*server.shared.database);
  if (tree == nullptr) return;
  thisThread->readablePages = {};
  if (const FunctionRecord* compiling = thisThread->compiling)
    return PhpStack{*tree, *compiling}.count(milliseconds);
  PhpStack{*tree, readNativeStack(context)}.count(milliseconds);
}

// The kernel looks at the timer only at its own ticks, which may be several requests apart. So a
// sample stands for all that requests have taken since the last one.
void onTimer(int, siginfo_t*, void* context) {
  if (!thisThread.exists() || thisThread->timerOwner == 0) return;
  const int error = errno;
  const int64_t unsampled = threadNanoseconds() - thisThread->sampledUntil;
  if (unsampled >= kMillisecond) {
    takeSample(*static_cast<ucontext_t*>(context), unsampled / kMillisecond);
    thisThread->sampledUntil = threadNanoseconds() - unsampled % kMillisecond;
  }
  errno = error;
}

void goOnInChild() {
  if (!thisThread.exists() || std::exchange(thisThread->timerOwner, 0) == 0) return;
  thisThread->unsampled = 0;
  startSampling();
}

}  // namespace

void startSampling() {
  if (!isInspecting()) return;
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, goOnInChild);
  // SIGPROF serves max_execution_time, and PHP may take the lowest real-time signal too.
  const int number = SIGRTMAX - 1;
  struct sigaction action {};
  action.sa_sigaction = onTimer;
  // Go, which FrankenPHP is written in, allows no handler on its own stacks.
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  for (const int fault : {SIGSEGV, SIGBUS}) sigdelset(&action.sa_mask, fault);
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = gettid();
  timer_t& timer = thisThread->timer;
  event.sigev_signo = number;
  if (sigaction(number, &action, nullptr) != 0 ||
      timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
    return;
  thisThread->sampledUntil = threadNanoseconds() - thisThread->unsampled;
  thisThread->timerOwner = getpid();
  // It is due at once, so that the start of a request gets its share.
  const itimerspec period{{0, kMillisecond}, {0, 1}};
  timer_settime(timer, 0, &period, nullptr);
}

void stopSampling() {
  pid_t& owner = thisThread->timerOwner;
  if (owner == 0 || std::exchange(owner, 0) != getpid()) return;
  timer_delete(thisThread->timer);
  thisThread->unsampled = threadNanoseconds() - thisThread->sampledUntil;
}

}  // namespace tusk::insight
