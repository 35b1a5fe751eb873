// Runs a command under both forms of systemd's MemoryDenyWriteExecute.
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <iterator>

namespace {

// Debian 12's headers are older than these.
constexpr int kSetMdwe = 65;
constexpr unsigned long kRefuseExecGain = 1;

// Makes a system call fail if its third argument has all of the bits.
bool refuse(uint32_t call, uint32_t bits) {
  sock_filter steps[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, bits, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const sock_fprog program{std::size(steps), steps};
  return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

bool impose() {
  const bool isSetOrUnknown = prctl(kSetMdwe, kRefuseExecGain, 0L, 0L, 0L) == 0 || errno == EINVAL;
  return isSetOrUnknown && prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
         refuse(SYS_mmap, PROT_WRITE | PROT_EXEC) && refuse(SYS_mprotect, PROT_EXEC) &&
         refuse(SYS_pkey_mprotect, PROT_EXEC) && refuse(SYS_shmat, SHM_EXEC);
}

bool isInForce() {
  const auto map = [](int protection) {
    return mmap(nullptr, 1, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  };
  return map(PROT_WRITE | PROT_EXEC) == MAP_FAILED && errno == EPERM &&
         mprotect(map(PROT_WRITE), 1, PROT_EXEC) != 0 && errno == EPERM;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1 && impose() && isInForce()) execvp(argv[1], argv + 1);
  std::perror("deny_write_execute COMMAND...");
  return 1;
}
