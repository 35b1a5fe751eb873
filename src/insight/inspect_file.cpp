#include "insight/inspect_file.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <ucontext.h>

#include "backend/processor.h"
#include "dump/stop_signal.h"
#include "insight/sampler.h"
#include "insight/thread.h"

namespace tusk::insight {
namespace {

void (*dumpWriter)() = nullptr;
decltype(zend_interrupt_function) earlierInterrupt = nullptr;
volatile std::sig_atomic_t hasStopped = 0;

bool isFolder(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

// The script may have a handler of its own, to clean up with.
void dumpAndStop() {
  if (std::exchange(hasStopped, 1) != 0) return;
  std::signal(dump::stopSignal(), SIG_IGN);
  dumpWriter();
  std::raise(SIGTERM);
}

void onInterrupt(zend_execute_data* frame) {
  zend_interrupt_function = earlierInterrupt;
  dumpAndStop();
  if (earlierInterrupt != nullptr) earlierInterrupt(frame);
}

// PHP's streams go back to waiting without a look at interrupts. But a process that waits is in the
// middle of nothing that a dump needs.
void onStopSignal(int, siginfo_t*, void* context) {
  const int error = errno;
  if (backend::wasWaiting(*static_cast<ucontext_t*>(context))) {
    dumpAndStop();
  } else if (zend_interrupt_function != onInterrupt) {
    earlierInterrupt = std::exchange(zend_interrupt_function, onInterrupt);
    zend_atomic_bool_store_ex(&EG(vm_interrupt), true);
  }
  errno = error;
}

}  // namespace

std::string prepareInspectFile(const std::string& inspectFile) {
  stopSampling();
  return isFolder(inspectFile) ? fmt::format("{}/{}.json", inspectFile, getpid()) : inspectFile;
}

void awaitStopSignal(const std::string& inspectFile, void (*writeDump)()) {
  if (inspectFile.empty() || server.servesRequests || !isFolder(inspectFile)) return;
  dumpWriter = writeDump;
  struct sigaction action {};
  action.sa_sigaction = onStopSignal;
  action.sa_flags = SA_SIGINFO;
  sigfillset(&action.sa_mask);
  sigaction(dump::stopSignal(), &action, nullptr);
}

}  // namespace tusk::insight
