#include "jit/culprit.h"

#include <unwind.h>

#include "backend/processor.h"
#include "insight/compilation.h"
#include "jit/jit.h"

namespace tusk::jit {
namespace {

const insight::Translation* translationAt(const void* address) {
  for (const insight::Database* database : insight::databases()) {
    if (database->cache.holdsCode(address) || database->cache.data.contains(address))
      return database->translationAt(address);
  }
  return nullptr;
}

// Compiled code and the stubs have no tables for unwinding, so a walk ends at the first of them.
_Unwind_Reason_Code visitFrame(_Unwind_Context* frame, void* result) {
  int isInterrupted = 0;
  const uintptr_t next = _Unwind_GetIPInfo(frame, &isInterrupted);
  const auto* address = reinterpret_cast<const uint8_t*>(isInterrupted != 0 ? next : next - 1);
  const void*& found = *static_cast<const void**>(result);
  if (translationAt(address) != nullptr) found = address;
  for (const Store* store : {server.shared, thisThread->uncached}) {
    if (address >= store->stubCode.data() && address < std::to_address(store->stubCode.end())) {
      found = backend::callerOfStub(store->stubs, address,
                                    _Unwind_GetGR(frame, backend::kDwarf.stubFrame));
    }
  }
  const bool isInterpreter =
      _Unwind_GetRegionStart(frame) == reinterpret_cast<uintptr_t>(execute_ex);
  return found != nullptr || isInterpreter ? _URC_END_OF_STACK : _URC_NO_REASON;
}

std::optional<Culprit> culpritAt(const void* address, const char* activity) {
  const insight::Translation* translation = translationAt(address);
  if (translation == nullptr) return std::nullopt;
  auto [record, opline] = translation->positionAt(translation->offsetOf(address).value_or(0));
  if (record->code == nullptr) return std::nullopt;
  return Culprit{activity, record, record->oplines[opline].lineno, translation};
}

}  // namespace

std::optional<Culprit> findCulprit(const siginfo_t& signal, const ucontext_t& context) {
  if (!isReady()) return std::nullopt;
  if (const profile::FunctionRecord* compiling = insight::thisThread->compiling)
    return Culprit{"the compiler, at work on", compiling, compiling->code->line_start, nullptr};
  const void* instruction = backend::interruptionOf(context).instruction;
  if (std::optional<Culprit> culprit = culpritAt(instruction, "compiled code of")) return culprit;
  // A call has gone where there is no code, which the unwinder would try to read.
  if (signal.si_signo == SIGSEGV && signal.si_code > 0 && signal.si_addr == instruction) {
    const auto* call = reinterpret_cast<const void*>(backend::returnAddressAtEntry(context) - 1);
    return culpritAt(call, "a call from compiled code of");
  }
  const void* caller = nullptr;
  _Unwind_Backtrace(visitFrame, static_cast<void*>(&caller));
  return culpritAt(caller, "a call from compiled code of");
}

}  // namespace tusk::jit
