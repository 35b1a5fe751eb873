#include "jit/stubs.h"

#include "jit/attach.h"
#include "jit/exits.h"
#include "jit/retranslate_all.h"
#include "jit/tiers.h"
#include "jit/trace.h"
#include "profile/recorder.h"
#include "runtime/calls.h"
#include "runtime/native_stack.h"

namespace tusk::jit {

using profile::FunctionRecord;
using profile::Site;

static_assert(offsetof(Site, target) == 0 && offsetof(Site, next) == 8 &&
              offsetof(Site, code) == 16 && offsetof(Site, countdown) == 24 &&
              offsetof(Site, record) == 32 && sizeof(Site) == 56 &&
              offsetof(FunctionRecord, hasDynamicScope) == 58 &&
              offsetof(runtime::RunState, entries) == 0 &&
              offsetof(runtime::RunState, nativeStackFloor) == 8 &&
              ZEND_CALL_HAS_SYMBOL_TABLE == 0x100000 &&
              offsetof(zend_execute_data, This.u1) == 40 && sizeof(FunctionRecord) == 88 &&
              offsetof(zend_execute_data, func) == 24 && kSiteLimit == 512 &&
              profile::kSiteHandlerBytes == 16);

// What the stubs need of the running thread.
struct StubThread {
  const runtime::RunState* run;
  zend_object** exception;
  zend_execute_data** currentFrame;
  zend_executor_globals* executor;
  zend_atomic_bool* interrupt;
};

extern "C" {
void tusk_site_handlers();
void tusk_entered();

[[gnu::used]] uint64_t tusk_record_offset = 0;
[[gnu::used]] TUSK_THREAD_LOCAL StubThread tusk_thread = {};
[[gnu::used]] const char* tusk_unwind_address = nullptr;  // Somewhere in execute_ex.

[[gnu::used]] FunctionRecord* tusk_on_missing_record(zend_execute_data* frame) {
  return adoptCopy(frame->func->op_array);
}

[[gnu::used]] const void* tusk_on_hot(Site* site, zend_execute_data* frame, const zend_op* op) {
  frame->opline = op;
  siteBecameHot(*site, *frame);
  const void* target = site->target;
  return target != addressOf(tusk_count) ? target : site->next.get();
}

[[gnu::used]] const void* tusk_on_record(zend_execute_data* frame, const zend_op* op) {
  if (profile::recordOf(frame->func->op_array) == nullptr) tusk_on_missing_record(frame);
  return recordOpline(*frame, *op);
}

[[gnu::used]] Resumption tusk_on_return(zend_execute_data* frame, uint64_t payload, uint32_t tag,
                                        Site* site) {
  return afterCompiledCode(*site, frame, payload, tag);
}

[[gnu::used]] backend::WordPair tusk_on_call(zend_execute_data* frame) {
  countUnhookedCall(*frame);
  return runtime::callInterpreted(frame);
}

[[gnu::used]] Site* tusk_on_watched_entry(Site* site) {
  if (!isReady() || !runtime::hasNativeRoom()) return site;
  if (site->state == profile::SiteState::Counted) countForCensus(*site, nullptr);
  traceEntry(*site);
  return site;
}

[[gnu::used]] const void* tusk_on_census_call(zend_execute_data* frame, const void* returnAddress) {
  const Site& entry = profile::recordOf(frame->func->op_array)->sites().front();
  countForCensus(entry, returnAddress);
  return entry.code;
}

[[gnu::used]] backend::WordPair tusk_on_leave(zend_execute_data* frame, const void* returnAddress) {
  if (returnAddress == addressOf(tusk_entered) ||
      (ZEND_CALL_INFO(frame) & (ZEND_CALL_GENERATOR | ZEND_CALL_TOP)) != 0)
    return {0, runtime::kTagInterpret};
  return runtime::finishInInterpreter(frame);
}
}

// In a handler, r14 is the frame and r15 the opline, and the stack is aligned for a call. What
// execute_ex keeps on the stack lies above rsp.
asm(TUSK_ASM_LOAD R"(
  .intel_syntax noprefix
  .pushsection .text
  .irp name, site_handlers, count, enter, entered, interpret, record, call_interpreted, leave, watched_enter, census_call
  .globl tusk_\name
  .hidden tusk_\name
  .endr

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
  tusk_load rcx, tusk_thread, 0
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
  tusk_load rcx, tusk_thread, 0
  cmp rsp, [rcx + 8]
  jb tusk_interpret
  tusk_load rdx, tusk_thread, 8  # A few handlers go on although something has thrown.
  cmp qword ptr [rdx], 0
  jne tusk_interpret
  # A loop that is left in each round, before its end, would take the one jump that looks for this.
  tusk_load rdx, tusk_thread, 32
  cmp byte ptr [rdx], 0
  jne tusk_interpret
  test byte ptr [r14 + 42], 0x10  # As hasStraySymbolTable().
  jz 1f
  mov rdx, [rax + 32]
  cmp byte ptr [rdx + 58], 0
  je tusk_interpret
1:
  mov [r14], r15  # A fatal error reads the frame's opline, which the interpreter may not have set.
  tusk_load r15, tusk_thread, 24
  inc qword ptr [rcx]
  push rbx; push rbp; push r12; push r13; push [rip + tusk_unwind_address]; push rax
  # To a debugger, this looks like a call from execute_ex.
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
  tusk_load rax, tusk_thread, 16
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
  .popsection
  .att_syntax
)");

void prepareStubs() {
  profile::firstSiteHandler = siteHandler(0);
  tusk_record_offset = offsetof(zend_op_array, reserved) + profile::recordSlot * sizeof(void*);
  zend_op nothing{};
  zend_vm_set_opcode_handler(&nothing);
  tusk_unwind_address = static_cast<const char*>(nothing.handler) + 1;
  // The engine builds a table at the first such call, without a lock, and threads compile at once.
  if (zend::kIsThreadSafe) zend_get_opcode_handler_func(&nothing);
}

void pointStubsAtThread() {
  static constexpr runtime::RunState kNoRoom{0, UINTPTR_MAX, UINTPTR_MAX};
  runtime::Tables* tables = runtime::thisThread->tables;
  tusk_thread = {tables != nullptr ? &tables->run : &kNoRoom, &EG(exception),
                 &EG(current_execute_data), zend::executorGlobals(), &EG(vm_interrupt)};
  EG(reserved)[profile::recordSlot] = tables;
}

const void* siteHandler(uint32_t number) {
  return static_cast<const char*>(addressOf(tusk_site_handlers)) +
         number * profile::kSiteHandlerBytes;
}

bool isTuskHandler(const void* handler) {
  return handler == addressOf(tusk_record) ||
         (handler >= siteHandler(0) && handler < siteHandler(kSiteLimit));
}

}  // namespace tusk::jit
