#include "native.h"

asm(R"(
  .pushsection .text
  .globl enterCompiledCode, phpFunction
  .macro load_thread_register
  adrp x28, threadRegister
  ldr x28, [x28, #:lo12:threadRegister]
  .endm
enterCompiledCode:
  .irp r, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x30, x1
  str \r, [sp, #-16]!
  .endr
  mov x27, x1
  load_thread_register
  blr x0
  ldr x2, [sp]
  cmp x2, x27
  b.eq 1f
  brk #0
1:
  .irp r, x2, x30, x28, x27, x26, x25, x24, x23, x22, x21, x20, x19
  ldr \r, [sp], #16
  .endr
  ret

phpFunction:
  str x30, [sp, #-16]!
  mov x0, x27
  bl runPhpFunction
  .irp r, x19, x20, x21, x22, x23, x24, x25, x26
  mov \r, #-77
  .endr
  ldr x30, [sp], #16
  ret
  .popsection
)");

namespace tusk::backend::testing {

const int kAlignment = 4;

void overwriteCallerSavedRegisters() {
  asm volatile(
      ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17\n"
      "mov x\\n, #-99\n .endr\n"
      ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30\n"
      "fmov d\\n, x0\n .endr" ::
          : "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13",
            "x14", "x15", "x16", "x17", "d0", "d1", "d2", "d3", "d4", "d5", "d6", "d7", "d16",
            "d17", "d18", "d19", "d20", "d21", "d22", "d23", "d24", "d25", "d26", "d27", "d28",
            "d29", "d30");
}

std::string withoutTarget(const std::string& instruction) {
  const std::string text = instruction.substr(0, instruction.find(" 0x"));
  return text.ends_with(',') ? text.substr(0, text.size() - 1) : text;
}

}  // namespace tusk::backend::testing
