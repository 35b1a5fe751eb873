#include "backend/processor.h"

#include <elf.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace tusk::backend {

const DwarfRegisters kDwarf{
    .phpFrame = 14, .opline = 15, .stubFrame = 3, .stackPointer = 7, .returnAddress = 16};
const uint16_t kElfMachine = EM_X86_64;

std::string prepareProcessor() {
  // A slow path that leaves compiled code returns elsewhere than it was called from.
  constexpr int kAskForStatus = 0x5005;  // ARCH_SHSTK_STATUS, of Linux 6.6.
  uint64_t features = 0;
  if (syscall(SYS_arch_prctl, kAskForStatus, &features) == 0 && (features & 1) != 0)
    return "this process has a shadow stack; take SHSTK out of GLIBC_TUNABLES to use Tusk";
  return "";
}

// Other cores see stores in their order, and their instruction caches follow by themselves.
void synchronizeCores() {}

Interruption interruptionOf(const ucontext_t& context) {
  const greg_t* registers = context.uc_mcontext.gregs;
  return {reinterpret_cast<const void*>(registers[REG_RIP]),
          static_cast<uintptr_t>(registers[REG_RSP]),
          reinterpret_cast<const void*>(registers[REG_R14])};
}

uintptr_t returnAddressAtEntry(const ucontext_t& context) {
  return *reinterpret_cast<const uintptr_t*>(context.uc_mcontext.gregs[REG_RSP]);
}

bool wasWaiting(const ucontext_t& context) {
  constexpr std::array<uint8_t, 2> kSyscall{0x0f, 0x05};
  const greg_t* registers = context.uc_mcontext.gregs;
  const auto* next = reinterpret_cast<const uint8_t*>(registers[REG_RIP]);
  return registers[REG_RAX] == -EINTR && std::ranges::equal(std::span{next - 2, 2}, kSyscall);
}

}  // namespace tusk::backend
