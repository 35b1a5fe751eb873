// What counter.c is to valgrind, as a plug-in of QEMU 7 for an AArch64 program with one thread.
// The count is its CPU time too, so Tusk paces itself as on a real processor.

#include <stddef.h>
#include <stdint.h>
#include <time.h>

// Debian 12 has no header for version 1 of the plug-ins' interface.
typedef uint64_t PluginId;
typedef struct Block Block;
typedef struct Instruction Instruction;
typedef void OnBlock(PluginId, Block*);
typedef void OnCall(PluginId, unsigned, int64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
                    uint64_t, uint64_t, uint64_t);
typedef void OnReturn(PluginId, unsigned, int64_t, int64_t);
void qemu_plugin_register_vcpu_tb_trans_cb(PluginId, OnBlock*);
void qemu_plugin_register_vcpu_syscall_cb(PluginId, OnCall*);
void qemu_plugin_register_vcpu_syscall_ret_cb(PluginId, OnReturn*);
void qemu_plugin_register_vcpu_tb_exec_inline(Block*, int operation, void* word, uint64_t operand);
size_t qemu_plugin_tb_n_insns(const Block*);
Instruction* qemu_plugin_tb_get_insn(const Block*, size_t);
uint64_t qemu_plugin_insn_vaddr(const Instruction*);
char* qemu_plugin_insn_haddr(const Instruction*);

enum { kAdd = 0, kClockGettime = 113, kNanosecondsPerSecond = 1000000000 };

int qemu_plugin_version = 1;

static uint64_t executed;
static char* guestMemory;
static struct timespec* askedTime;

// A block ends at its first branch, so all of it is executed.
static void instrument(PluginId id, Block* block) {
  const Instruction* const first = qemu_plugin_tb_get_insn(block, 0);
  guestMemory = qemu_plugin_insn_haddr(first) - qemu_plugin_insn_vaddr(first);
  qemu_plugin_register_vcpu_tb_exec_inline(block, kAdd, &executed, qemu_plugin_tb_n_insns(block));
}

static void beforeSystemCall(PluginId id, unsigned core, int64_t number, uint64_t clock,
                             uint64_t time, uint64_t third, uint64_t fourth, uint64_t fifth,
                             uint64_t sixth, uint64_t seventh, uint64_t eighth) {
  const int asks =
      number == kClockGettime && (clock == CLOCK_MONOTONIC || clock == CLOCK_THREAD_CPUTIME_ID);
  askedTime = asks ? (struct timespec*)(guestMemory + time) : NULL;
}

static void afterSystemCall(PluginId id, unsigned core, int64_t number, int64_t result) {
  if (askedTime == NULL || result != 0) return;
  const uint64_t nanoseconds = executed / INSTRUCTIONS_PER_NANOSECOND;
  askedTime->tv_sec = nanoseconds / kNanosecondsPerSecond;
  askedTime->tv_nsec = nanoseconds % kNanosecondsPerSecond;
}

int qemu_plugin_install(PluginId id, const void* info, int argumentCount, char** arguments) {
  qemu_plugin_register_vcpu_tb_trans_cb(id, instrument);
  qemu_plugin_register_vcpu_syscall_cb(id, beforeSystemCall);
  qemu_plugin_register_vcpu_syscall_ret_cb(id, afterSystemCall);
  return 0;
}
