// The routines of jit/stubs.h and runtime/calls.h. jit/stubs.cpp asserts the offsets.
//
// In a handler, x27 is the frame and x28 the opline. execute_ex has saved its return address, and
// keeps nothing else in a register that a call may change. A site's targets get the site in x0.
//
// With branch target identification, an indirect jump or call must land on `bti`, and a jump from
// here to a C function must go through x16 or x17. Older processors take `bti` for a nop.

  .text
  .irp name, site_handlers, count, enter, entered, interpret, record, call_interpreted, leave, \
      watched_enter, census_call, call_handler, call_compiled
  .globl tusk_\name
  .hidden tusk_\name
  .endr

  .macro landing_pad
  hint #38  // bti jc
  .endm

  .macro find_thread to
#ifdef TUSK_THREAD_SAFE
  mrs \to, tpidr_el0
  adrp x17, :gottprel:tusk_thread
  ldr x17, [x17, #:gottprel_lo12:tusk_thread]
  add \to, \to, x17
#else
  adrp \to, tusk_thread
  add \to, \to, #:lo12:tusk_thread
#endif
  .endm

  .macro load_global to, name
  adrp \to, \name
  ldr \to, [\to, #:lo12:\name]
  .endm

// A jump does not order the loads behind it after the load of its address. So where another worker
// has published that address, it is loaded, or loaded again, with acquire.
  .p2align 4
tusk_site_handlers:
  .set tusk_site_offset, 88
  .rept 512
  landing_pad
  mov w1, #tusk_site_offset
  b 1f
  .p2align 4
  .set tusk_site_offset, tusk_site_offset + 56
  .endr
1:
  ldar x16, [x28]
  ldr x0, [x27, #24]
  load_global x16, tusk_record_offset
  ldr x0, [x0, x16]
  cbz x0, 3f
2:
  add x0, x0, x1
  ldar x16, [x0]
  br x16
3:
  str x1, [sp, #-16]!
  mov x0, x27
  bl tusk_on_missing_record
  ldr x1, [sp], #16
  b 2b

  .p2align 4
tusk_count:
  landing_pad
  find_thread x2
  ldr x1, [x2]
  ldr x3, [x1, #8]
  cmp sp, x3
  b.lo tusk_interpret
  ldr w3, [x0, #24]
  subs w3, w3, #1
  str w3, [x0, #24]
  b.le 1f
tusk_interpret:
  landing_pad
  ldr x16, [x0, #8]
  br x16
1:
  str x0, [sp, #-16]!
  mov x1, x27
  mov x2, x28
  bl tusk_on_hot
  mov x16, x0
  ldr x0, [sp], #16
  br x16

  .p2align 4
tusk_enter:
  landing_pad
  find_thread x2
  ldp x1, x4, [x2]
  ldp x5, x3, [x1]
  cmp sp, x3
  b.lo tusk_interpret
  ldr x4, [x4]  // A few handlers go on although something has thrown.
  cbnz x4, tusk_interpret
  // A loop that is left in each round, before its end, would take the one jump that looks for this.
  ldp x6, x4, [x2, #24]
  ldrb w4, [x4]
  cbnz w4, tusk_interpret
  ldrb w4, [x27, #42]  // As hasStraySymbolTable().
  tbz w4, #4, 1f
  ldr x4, [x0, #32]
  ldrb w4, [x4, #58]
  cbz w4, tusk_interpret
1:
  str x28, [x27]  // A fatal error reads the frame's opline, which the interpreter may not have set.
  mov x28, x6
  add x5, x5, #1
  str x5, [x1]
  load_global x16, tusk_unwind_address
  stp x0, x16, [sp, #-80]!
  stp x19, x20, [sp, #16]
  stp x21, x22, [sp, #32]
  stp x23, x24, [sp, #48]
  stp x25, x26, [sp, #64]
  // To a debugger, this looks like a call from execute_ex.
  .cfi_startproc
  .cfi_def_cfa_offset 80
  .cfi_offset x30, -72
  .irp number, 19, 20, 21, 22, 23, 24, 25, 26
  .cfi_offset \number, 8 * (\number - 27)
  .endr
  ldr x16, [x0, #16]
  blr x16
tusk_entered:
  mov x2, x1
  mov x1, x0
  mov x0, x27
  ldr x3, [sp]
  bl tusk_on_return
  mov x28, x0
  find_thread x0
  ldr x0, [x0, #16]
  ldr x27, [x0]
  ldp x19, x20, [sp, #16]
  ldp x21, x22, [sp, #32]
  ldp x23, x24, [sp, #48]
  ldp x25, x26, [sp, #64]
  .cfi_endproc
  add sp, sp, #80
  mov x16, x1
  br x16

  .p2align 4
tusk_record:
  landing_pad
  dmb ishld  // Its address may have come from the opline or from a site.
  mov x0, x27
  mov x1, x28
  bl tusk_on_record
  mov x16, x0
  br x16

  .p2align 4
tusk_call_interpreted:
  landing_pad
  mov x0, x27
  b tusk_on_call

tusk_watched_enter:
  landing_pad
  bl tusk_on_watched_entry
  b tusk_enter

tusk_census_call:
  landing_pad
  dmb ishld  // Compiled code has found this address by a plain load.
  str x30, [sp, #-16]!
  mov x0, x27
  mov x1, x30
  bl tusk_on_census_call
  ldr x30, [sp], #16
  mov x16, x0
  br x16

  .p2align 4
tusk_leave:
  landing_pad
  cmp x1, #1
  b.ne 1f
  mov x1, x30
  b tusk_on_leave
1:
  mov x16, x1
  br x16

  .p2align 4
tusk_call_handler:
  .cfi_startproc
  landing_pad
  stp x30, x27, [sp, #-32]!
  .cfi_def_cfa_offset 32
  .cfi_offset x30, -32; .cfi_offset x27, -24
  str x28, [sp, #16]
  .cfi_offset x28, -16
  mov x27, x0
  mov x28, x1
  blr x2
  mov x0, x28
  ldr x28, [sp, #16]
  ldp x30, x27, [sp], #32
  .cfi_endproc
  ret

  .p2align 4
tusk_call_compiled:
  landing_pad
  str x30, [sp, #-96]!
  stp x19, x20, [sp, #16]
  stp x21, x22, [sp, #32]
  stp x23, x24, [sp, #48]
  stp x25, x26, [sp, #64]
  stp x27, x28, [sp, #80]
  .cfi_startproc
  .cfi_def_cfa_offset 96
  .cfi_offset x30, -96
  .irp number, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28
  .cfi_offset \number, 8 * (\number - 29)
  .endr
  mov x27, x0
  mov x28, x2
  blr x1
  ldp x19, x20, [sp, #16]
  ldp x21, x22, [sp, #32]
  ldp x23, x24, [sp, #48]
  ldp x25, x26, [sp, #64]
  ldp x27, x28, [sp, #80]
  ldr x30, [sp], #96
  .cfi_endproc
  ret

  .section .note.GNU-stack, "", @progbits

// Says that this file has its landing pads. Without that, the linker would leave all of tusk.so
// unguarded: GNU_PROPERTY_AARCH64_FEATURE_1_AND, with the bit for BTI.
  .section .note.gnu.property, "a"
  .p2align 3
  .word 4, 16, 5
  .asciz "GNU"
  .word 0xc0000000, 4, 1, 0
