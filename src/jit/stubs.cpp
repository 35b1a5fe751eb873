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

// As the target's engine_stubs.S has them.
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
