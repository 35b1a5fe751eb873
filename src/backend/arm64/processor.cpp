#include "backend/processor.h"

#include <elf.h>
#include <linux/membarrier.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "backend/target.h"

namespace tusk::backend {
namespace {

bool runBarrier(membarrier_cmd command) { return syscall(SYS_membarrier, command, 0, 0) == 0; }

bool hasGuardedControlStack() {
  constexpr int kAskForStatus = 74;  // PR_GET_SHADOW_STACK_STATUS, of Linux 6.13.
  uint64_t status = 0;
  return prctl(kAskForStatus, &status, 0, 0, 0) == 0 && (status & 1) != 0;
}

}  // namespace

const DwarfRegisters kDwarf{.phpFrame = kFramePointer,
                            .opline = kThreadPointer,
                            .stubFrame = kX19,
                            .stackPointer = kStackPointer,
                            .returnAddress = kLink};
const uint16_t kElfMachine = EM_AARCH64;

std::string prepareProcessor() {
  // A slow path that leaves compiled code returns elsewhere than it was called from.
  if (hasGuardedControlStack()) {
    return "this process has a guarded control stack; take glibc.cpu.aarch64_gcs out of "
           "GLIBC_TUNABLES to use Tusk";
  }
  // Threads and forked children have this too.
  if (!runBarrier(MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED))
    return "this process may not call membarrier(); allow that, on Linux 4.16 or later";
  return "";
}

// A core may have fetched instructions before they were written, whatever has been flushed since,
// until it synchronises its own context. And it may reorder loads that no address links. This call
// interrupts each core that runs a worker: that is a full barrier there, and so is the return from
// it for instructions (Linux's Documentation/features/sched/membarrier-sync-core).
void synchronizeCores() {
  if (!runBarrier(MEMBARRIER_CMD_GLOBAL_EXPEDITED))
    throw std::system_error{errno, std::generic_category(), "membarrier"};
}

Interruption interruptionOf(const ucontext_t& context) {
  const mcontext_t& machine = context.uc_mcontext;
  return {reinterpret_cast<const void*>(machine.pc), machine.sp,
          reinterpret_cast<const void*>(machine.regs[kFramePointer])};
}

uintptr_t returnAddressAtEntry(const ucontext_t& context) {
  return context.uc_mcontext.regs[kLink];
}

bool wasWaiting(const ucontext_t& context) {
  constexpr uint32_t kSystemCall = 0xd4000001;  // svc #0
  const mcontext_t& machine = context.uc_mcontext;
  return static_cast<int64_t>(machine.regs[kX0]) == -EINTR &&
         reinterpret_cast<const uint32_t*>(machine.pc)[-1] == kSystemCall;
}

}  // namespace tusk::backend
