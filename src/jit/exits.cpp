#include "jit/exits.h"

#include "backend/refcount_layout.h"
#include "insight/thread.h"
#include "jit/exit_storms.h"
#include "jit/stubs.h"
#include "jit/tiers.h"
#include "jit/trace.h"
#include "profile/recorder.h"
#include "runtime/calls.h"
#include "runtime/lookups.h"
#include "runtime/release.h"
#include "runtime/stress.h"
#include "zend/collector.h"
#include "zend/oplines.h"

namespace tusk::jit {
namespace {

using backend::SyncPoint;
using runtime::ExitKind;
using runtime::ExitReason;
using runtime::ExitToken;

// The outcomes of a handler. Any other one is the address of code to go on in.
constexpr uint64_t kGoOn = 0;
constexpr uint64_t kInterpret = 1;

// Compiled code got here by loads that C++ knows nothing of. This one orders the translation's
// data, which another thread may have written, before the handler's reads.
void seeInstalledData() {
  if (zend::kIsThreadSafe) std::ignore = insight::server.shared.database->newest.load();
}

// The engine's handler of RECV_INIT runs all that follow in a row, so it may be ahead of the code.
void skipReceivedDefaults(zend_execute_data& frame) {
  while (frame.opline->opcode == ZEND_RECV_INIT &&
         frame.opline->op1.num > ZEND_CALL_NUM_ARGS(&frame) &&
         !Z_ISUNDEF_P(ZEND_CALL_VAR(&frame, frame.opline->result.var))) {
    ++frame.opline;
  }
}

// The state has been written back.
uint64_t leave(const SyncPoint& point, ExitToken token) {
  auto* root = static_cast<zend_execute_data*>(point.framePointer());
  zend_execute_data& frame = *EG(current_execute_data);
  if (token.kind == ExitKind::Link) {
    if (const void* code =
            follow(*reinterpret_cast<profile::Link*>(uintptr_t{token.subject}), frame)) {
      return reinterpret_cast<uint64_t>(code);
    }
  }
  if (token.reason == ExitReason::StackFull) runtime::startUnwinding();
  runtime::completeFrames(root);
  request().lastOpline = nullptr;
  if (server.settings.traceLength != 0) traceExit(token, frame);
  ++thisThread->counters.exits;
  ++thisThread->counters.exitsByReason[static_cast<int>(token.reason)];
  if (token.isFailure()) {
    ++thisThread->counters.failedGuards;
    countFailure(token, frame);
  }
  watchExit(token);
  if (token.kind == ExitKind::Throw) {
    EG(opline_before_exception) = frame.opline;
    frame.opline = EG(exception_op);
  } else if (!runtime::isUnwinding() && EG(exception) == nullptr) {
    skipReceivedDefaults(frame);
    const bool mayServe =
        token.reason == ExitReason::Interrupt || token.kind == ExitKind::AfterCall;
    if (mayServe && zend_atomic_bool_load_ex(&EG(vm_interrupt))) runtime::serveInterrupt();
  }
  return kInterpret;
}

uint64_t onExit(SyncPoint point) {
  seeInstalledData();
  point.makeVirtuals();
  runtime::writeBack(point);
  return leave(point, ExitToken::from(point.token()));
}

uint64_t leaveThrowing(const SyncPoint& point, runtime::LazySync& sync) {
  sync.keep();
  ExitToken token = ExitToken::from(point.token());
  token.kind = ExitKind::Throw;
  EG(current_execute_data)->opline = sync.opline();
  return leave(point, token);
}

void stress(runtime::LazySync& sync) {
  if (runtime::staysFastUnderStress() != 0) return;
  sync.makeVisible();
  runtime::actLikePhpCode();
}

uint64_t finishSlowPath(const SyncPoint& point, runtime::LazySync& sync) {
  if (!sync.isVisible()) [[likely]] {
    return kGoOn;
  }
  if (EG(exception) != nullptr && ExitToken::from(point.token()).kind == ExitKind::ThrowIfRaised) {
    return leaveThrowing(point, sync);
  }
  sync.takeBack();
  return kGoOn;
}

uint64_t onRelease(SyncPoint point, void* counted) {
  seeInstalledData();
  runtime::LazySync sync{point};
  runtime::finishRelease(static_cast<zend_refcounted*>(counted), sync);
  return finishSlowPath(point, sync);
}

// Under tusk.stress_slow_paths, each release comes here, with null if it has nothing left to do.
uint64_t onStressedRelease(SyncPoint point, void* counted) {
  if (counted != nullptr) return onRelease(point, counted);
  seeInstalledData();
  runtime::LazySync sync{point};
  stress(sync);
  sync.takeBack();
  return kGoOn;
}

uint64_t onSlowCall(SyncPoint point) {
  seeInstalledData();
  runtime::LazySync sync{point};
  sync.makeVisible();
  reinterpret_cast<void (*)(uint64_t)>(point.immediate())(point.argument(0));
  return finishSlowPath(point, sync);
}

// A resolver has thrown before the opline began, and unwinding expects it to have ended.
void abandon(zend_execute_data& frame, const zend_op& op) {
  if (zend::hasOpData(op) && zend::opData(op).isTemporary()) {
    zval_ptr_dtor_nogc(ZEND_CALL_VAR(&frame, zend::opData(op).offset));
  }
  if (zend::resultOf(op).isTemporary()) ZVAL_UNDEF(ZEND_CALL_VAR(&frame, op.result.var));
}

uint64_t onResolve(SyncPoint point) {
  seeInstalledData();
  runtime::LazySync sync{point};
  const auto argument = [&](int index) {
    return reinterpret_cast<const void*>(point.argument(index));
  };
  const void* value = reinterpret_cast<runtime::Resolver>(point.argument(0))(
      sync, argument(1), argument(2), argument(3));
  if (sync.isVisible() && EG(exception) != nullptr) {
    abandon(*EG(current_execute_data), *sync.opline());
    return leaveThrowing(point, sync);
  }
  ExitToken token = ExitToken::from(point.token());
  // The opline has not begun, so the interpreter can take over from code that PHP has surprised.
  const bool isDisturbed =
      sync.isVisible() &&
      (sync.isLastOwner() || profile::hasStraySymbolTable(*EG(current_execute_data)));
  if (value == nullptr || isDisturbed) {
    sync.makeVisible();
    sync.keep();
    token.kind = ExitKind::Resume;
    if (value != nullptr) token.reason = ExitReason::Planned;
    return leave(point, token);
  }
  if (!runtime::stressesSlowPaths()) {
    runtime::resolvedWord(point.immediate()) = value;
  } else if (token.kind == ExitKind::ThrowIfRaised) {
    stress(sync);
  }
  point.setResult(reinterpret_cast<uint64_t>(value));
  sync.takeBack();
  return kGoOn;
}

// Another worker may be patching it.
Resumption resumeAt(const zend_op* op) {
  return {op, std::atomic_ref{const_cast<zend_op*>(op)->handler}.load(std::memory_order_acquire)};
}

Resumption halt() {
  static const zend_op* const op = zend_get_halt_op();
  return {op, op->handler};
}

}  // namespace

backend::SyncHandlers syncHandlers() {
  using Leave = backend::WordPair (*)(void*, uint64_t);
  return {onExit,
          onSlowCall,
          onResolve,
          server.settings.slowPathStressSeed != 0 ? onStressedRelease : onRelease,
          reinterpret_cast<Leave>(tusk_leave),
          runtime::freeString};
}

std::optional<backend::RootBufferPlace> rootBufferPlace() {
  namespace layout = backend::refcount;
  using zend::RootBuffer;
  static_assert(offsetof(RootBuffer, places) == layout::kRootPlacesOffset &&
                offsetof(RootBuffer, isProtected) == layout::kRootsProtectedOffset &&
                offsetof(RootBuffer, firstFree) == layout::kFirstFreeRootOffset &&
                offsetof(RootBuffer, end) == layout::kRootsEndOffset &&
                offsetof(RootBuffer, threshold) == layout::kRootThresholdOffset &&
                offsetof(RootBuffer, count) == layout::kRootCountOffset &&
                RootBuffer::kPlaceLimit == layout::kRootPlaceLimit &&
                GC_INFO_SHIFT == layout::kRootPlaceShift &&
                RootBuffer::kSuspectColour << GC_INFO_SHIFT == layout::kSuspectColour);
  const std::optional<ptrdiff_t> offset = zend::rootBufferOffset();
  if (!offset) return std::nullopt;
  const auto base = zend::kIsThreadSafe ? 0 : reinterpret_cast<int64_t>(zend::executorGlobals());
  return {{zend::kIsThreadSafe, base + *offset}};
}

Resumption afterCompiledCode(profile::Site& site, zend_execute_data* frame, uint64_t payload,
                             uint32_t tag) {
  if (server.settings.traceLength != 0 && tag != runtime::kTagInterpret) [[unlikely]] {
    traceReturn(site);
  }
  if (tag == runtime::kTagHalt) return halt();
  if (tag != runtime::kTagInterpret) {
    const bool returnsToC = (ZEND_CALL_INFO(frame) & ZEND_CALL_TOP) != 0;
    runtime::finishReturn(frame, payload, tag);
    if (returnsToC) return halt();
    const zend_op* next = EG(current_execute_data)->opline + (EG(exception) == nullptr ? 1 : 0);
    return resumeAt(next);
  }
  runtime::stopUnwinding();
  const zend_op* next = EG(current_execute_data)->opline;
  const zend_op* entered = site.record->oplines + site.opline;
  // The interpreter has received the arguments already, and must not enter here again at once.
  const bool gotNowhere = next == entered || (site.kind == profile::Site::Kind::Entry &&
                                              next >= site.record->oplines && next < entered);
  if (EG(current_execute_data) == frame && gotNowhere) return {entered, site.next};
  return resumeAt(next);
}

}  // namespace tusk::jit
