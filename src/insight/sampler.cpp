#include "insight/sampler.h"

#include <sys/uio.h>
#include <ucontext.h>

#include <unistd.h>
#include <csignal>
#include <ctime>

#include "insight/compilation.h"

namespace tusk::insight {
namespace {

constexpr long kMillisecond = 1'000'000;
// Built-ins call built-ins, but not deeply.
constexpr int kFrameLimit = 4;

// The signal may find a frame that is half built or already gone, so no read may fault.
template <typename T>
T peek(const T* address) {
  T value{};
  const iovec to{&value, sizeof value};
  const iovec from{const_cast<T*>(address), sizeof value};
  return process_vm_readv(thisThread->timerOwner, &to, 1, &from, 1, 0) == sizeof value ? value
                                                                                       : T{};
}

// The innermost PHP code.
Event::Key sampleStack() {
  Event::Key key{Event::Kind::InEngine};
  zend_execute_data frame = peek(EG(current_execute_data));
  zend_function function = peek(frame.func);
  for (int depth = 0; depth < kFrameLimit && function.type != ZEND_USER_FUNCTION; ++depth) {
    if (frame.func == nullptr || peek(&frame.func->type) != ZEND_INTERNAL_FUNCTION) break;
    key.kind = Event::Kind::InBuiltin;
    frame = peek(frame.prev_execute_data);
    function = peek(frame.func);
  }
  const FunctionRecord* record = profile::recordOf(function.op_array);
  const bool isRecord = std::ranges::any_of(
      databases(), [&](const Database* each) { return each->cache.records.contains(record); });
  if (!isRecord || record->oplines != function.op_array.opcodes) return key;
  key.record = record;
  const auto opline = static_cast<uint64_t>(frame.opline - record->oplines);
  key.opline = opline < function.op_array.last ? opline : 0;
  return key;
}

void takeSample(const void* instruction, uint64_t milliseconds) {
  for (Database* database : databases()) {
    if (database->cache.holdsCode(instruction)) {
      database->count({Event::Kind::InCompiledCode, nullptr, 0, instruction}, milliseconds);
      return;
    }
  }
  const FunctionRecord* compiling = thisThread->compiling;
  const Event::Key key =
      compiling != nullptr ? Event::Key{Event::Kind::InTusk, compiling} : sampleStack();
  (key.record != nullptr ? databaseOf(*key.record->cache) : *server.shared.database)
      .count(key, milliseconds);
}

void onSignal(int, siginfo_t* info, void* context) {
  if (!thisThread.exists() || thisThread->timerOwner == 0) return;
  const int error = errno;
  const greg_t instruction = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  // The kernel looks at the timer only at its own ticks, and counts the periods in between.
  takeSample(reinterpret_cast<const void*>(instruction), 1 + info->si_overrun);
  errno = error;
}

}  // namespace

void startSampling() {
  if (!isInspecting()) return;
  // SIGPROF serves max_execution_time, and PHP may take the lowest real-time signal too.
  const int number = SIGRTMAX - 1;
  struct sigaction action {};
  action.sa_sigaction = onSignal;
  // Go, which FrankenPHP is written in, allows no handler on its own stacks.
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
  sigfillset(&action.sa_mask);
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = gettid();
  timer_t& timer = thisThread->timer;
  event.sigev_signo = number;
  if (sigaction(number, &action, nullptr) != 0 ||
      timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
    return;
  thisThread->timerOwner = getpid();
  const itimerspec period{{0, kMillisecond}, {0, kMillisecond}};
  timer_settime(timer, 0, &period, nullptr);
}

void stopSampling() {
  pid_t& owner = thisThread->timerOwner;
  if (owner != 0 && std::exchange(owner, 0) == getpid()) timer_delete(thisThread->timer);
}

}  // namespace tusk::insight
