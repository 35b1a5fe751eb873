#include "extension/neighbours.h"

#include "extension/owners.h"
#include "zend/builtins.h"
#include "zend/debugger.h"

namespace tusk::extension {
namespace {

template <typename Function>
std::string blameHook(Function* hook, std::string_view deed) {
  return blameOwnerOf(reinterpret_cast<const void*>(hook), deed);
}

std::string findOwnExecutor() {
  if (zend_execute_ex == execute_ex) return {};
  return blameHook(zend_execute_ex, "runs each function itself (zend_execute_ex)");
}

std::string findStatementWatcher() {
  const zend_extension* debugger = zend::findDebugger();
  return debugger != nullptr ? blameOwnerOf(debugger->name, "watches each statement") : "";
}

// No function contains these two, and compiled code often does without them.
std::string findHookOfEnginesOplines() {
  if (const auto hook = zend_get_user_opcode_handler(ZEND_HANDLE_EXCEPTION))
    return blameHook(hook, "handles each exception itself");
  if (const auto hook = zend_get_user_opcode_handler(ZEND_CALL_TRAMPOLINE))
    return blameHook(hook, "calls __call() itself");
  return {};
}

}  // namespace

std::string findWatcher() {
  for (const auto find : {findOwnExecutor, findStatementWatcher, findHookOfEnginesOplines}) {
    if (std::string reason = find(); !reason.empty()) return reason;
  }
  return {};
}

std::string findRestriction() {
  user_opcode_handler_t firstHook = nullptr;
  std::string opcodes;
  for (int opcode = 0; opcode <= ZEND_VM_LAST_OPCODE; ++opcode) {
    const user_opcode_handler_t hook = zend_get_user_opcode_handler(opcode);
    if (hook == nullptr || zend_get_opcode_name(opcode) == nullptr) continue;
    if (firstHook == nullptr) firstHook = hook;
    opcodes.append(opcodes.empty() ? "" : ", ").append(zend_get_opcode_name(opcode));
  }
  if (firstHook == nullptr) return {};
  return blameHook(firstHook, "keeps in the interpreter each function that contains " + opcodes);
}

void noteHooks() { zend::builtinHook = zend_execute_internal; }

bool haveHooksChanged() {
  return zend_execute_ex != execute_ex || zend_execute_internal != zend::builtinHook ||
         zend::findDebugger() != nullptr;
}

std::string describeChangedHooks() {
  if (std::string reason = findOwnExecutor(); !reason.empty()) return reason;
  if (std::string reason = findStatementWatcher(); !reason.empty()) return reason;
  return blameHook(zend_execute_internal != nullptr ? zend_execute_internal : zend::builtinHook,
                   "has changed zend_execute_internal since PHP started");
}

}  // namespace tusk::extension
