#include "native.h"

asm(R"(
  .pushsection .text
  .globl enterCompiledCode, phpFunction
enterCompiledCode:
  .irp r, rbx, rbp, r12, r13, r14, r15, rsi
  push %\r
  .endr
  mov %rsi, %r14
  mov threadRegister(%rip), %r15
  call *%rdi
  cmp (%rsp), %r14
  je 1f
  ud2
1:
  .irp r, rsi, r15, r14, r13, r12, rbp, rbx
  pop %\r
  .endr
  ret

phpFunction:
  push %rax
  mov %r14, %rdi
  call runPhpFunction
  .irp r, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13
  mov $-77, %\r
  .endr
  mov threadRegister(%rip), %r15
  pop %rcx
  ret
  .popsection
)");

namespace tusk::backend::testing {

const int kAlignment = 1;

void overwriteCallerSavedRegisters() {
  asm volatile(
      ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n mov $-99, %%\\r\n .endr\n"
      ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
      "movq %%rax, %%xmm\\n\n .endr" ::
          : "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm0", "xmm1", "xmm2",
            "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12",
            "xmm13", "xmm14", "xmm15");
}

std::string withoutTarget(const std::string& instruction) {
  const bool transfers = instruction.starts_with('j') || instruction.starts_with("call");
  return transfers ? instruction.substr(0, instruction.find(" 0x")) : instruction;
}

}  // namespace tusk::backend::testing
