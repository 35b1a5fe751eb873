// The routines of jit/stubs.h and runtime/calls.h. jit/stubs.cpp asserts the offsets.
//
// In a handler, r14 is the frame and r15 the opline, and the stack is aligned for a call. What
// execute_ex keeps on the stack lies above rsp. A site's targets get the site in rax.
#include <cet.h>

  .intel_syntax noprefix
  .text
  .irp name, site_handlers, count, enter, entered, interpret, record, call_interpreted, leave, \
      watched_enter, census_call, call_handler, call_compiled
  .globl tusk_\name
  .hidden tusk_\name
  .endr

  .macro load_from_thread to, at
#ifdef TUSK_THREAD_SAFE
  mov \to, [rip + tusk_thread@gottpoff]
  mov \to, fs:[\to + \at]
#else
  mov \to, [rip + tusk_thread + \at]
#endif
  .endm

  .p2align 4
tusk_site_handlers:
  .set tusk_site_offset, 88
  .rept 512
  mov ecx, offset tusk_site_offset
  jmp 1f
  .p2align 4
  .set tusk_site_offset, tusk_site_offset + 56
  .endr
1:
  mov rax, [r14 + 24]
  add rax, [rip + tusk_record_offset]
  mov rax, [rax]
  test rax, rax
  jz 3f
2:
  add rax, rcx
  jmp [rax]
3:
  push rcx; push rcx
  mov rdi, r14
  call tusk_on_missing_record
  pop rcx; pop rcx
  jmp 2b

  .p2align 4
tusk_count:
  load_from_thread rcx, 0
  cmp rsp, [rcx + 8]
  jb tusk_interpret
  dec dword ptr [rax + 24]
  jle 1f
tusk_interpret:
  jmp [rax + 8]
1:
  push rax; push rax
  mov rdi, rax
  mov rsi, r14
  mov rdx, r15
  call tusk_on_hot
  mov rcx, rax
  pop rax; pop rax
  jmp rcx

  .p2align 4
tusk_enter:
  load_from_thread rcx, 0
  cmp rsp, [rcx + 8]
  jb tusk_interpret
  load_from_thread rdx, 8  // A few handlers go on although something has thrown.
  cmp qword ptr [rdx], 0
  jne tusk_interpret
  // A loop that is left in each round, before its end, would take the one jump that looks for this.
  load_from_thread rdx, 32
  cmp byte ptr [rdx], 0
  jne tusk_interpret
  test byte ptr [r14 + 42], 0x10  // As hasStraySymbolTable().
  jz 1f
  mov rdx, [rax + 32]
  cmp byte ptr [rdx + 58], 0
  je tusk_interpret
1:
  mov [r14], r15  // A fatal error reads the frame's opline, which the interpreter may not have set.
  load_from_thread r15, 24
  inc qword ptr [rcx]
  push rbx; push rbp; push r12; push r13; push [rip + tusk_unwind_address]; push rax
  // To a debugger, this looks like a call from execute_ex.
  .cfi_startproc
  .cfi_def_cfa rsp, 48
  .cfi_offset rbx, -8; .cfi_offset rbp, -16; .cfi_offset r12, -24; .cfi_offset r13, -32
  .cfi_offset rip, -40
  call [rax + 16]
tusk_entered:
  mov rdi, r14
  mov rsi, rax
  mov rcx, [rsp]
  call tusk_on_return
  mov r15, rax
  load_from_thread rax, 16
  mov r14, [rax]
  .cfi_endproc
  add rsp, 16
  pop r13; pop r12; pop rbp; pop rbx
  jmp rdx

  .p2align 4
tusk_record:
  mov rdi, r14
  mov rsi, r15
  call tusk_on_record
  jmp rax

  .p2align 4
tusk_call_interpreted:
  mov rdi, r14
  jmp tusk_on_call

tusk_watched_enter:
  mov rdi, rax
  call tusk_on_watched_entry
  jmp tusk_enter

tusk_census_call:
  mov rdi, r14
  mov rsi, [rsp]
  push rax
  call tusk_on_census_call
  pop rcx
  jmp rax

  .p2align 4
tusk_leave:
  cmp rsi, 1
  jne 1f
  mov rsi, [rsp]
  jmp tusk_on_leave
1:
  jmp rsi

  .p2align 4
tusk_call_handler:
  push r14; push r15; push rax
  .cfi_startproc; .cfi_def_cfa_offset 32; .cfi_offset r14, -16; .cfi_offset r15, -24
  mov r14, rdi
  mov r15, rsi
  call rdx
  .cfi_endproc
  mov rax, r15
  pop rcx; pop r15; pop r14
  ret

  .p2align 4
tusk_call_compiled:
  push rbx; push rbp; push r12; push r13; push r14; push r15; push rax
  .cfi_startproc; .cfi_def_cfa_offset 64; .cfi_offset rbx, -16; .cfi_offset rbp, -24
  .cfi_offset r12, -32; .cfi_offset r13, -40; .cfi_offset r14, -48; .cfi_offset r15, -56
  mov r14, rdi
  mov r15, rdx
  call rsi
  .cfi_endproc
  pop rcx; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx
  ret

  .section .note.GNU-stack, "", @progbits
