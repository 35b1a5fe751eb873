#include "extension/eval_reuse.h"

#include <algorithm>
#include <span>

#include "extension/thread.h"
#include "jit/attach.h"
#include "zend/equality.h"

namespace tusk::extension {
namespace {

std::span<zend_op_array*> nestedIn(const zend_op_array& code) {
  return {code.dynamic_func_defs, code.num_dynamic_func_defs};
}

// These declare something, or keep in the run-time cache what a later run would find anew.
bool remembersFirstRun(const zend_op& op) {
  switch (op.opcode) {
    case ZEND_FETCH_CONSTANT:
      return (op.op1.num & IS_CONSTANT_UNQUALIFIED_IN_NAMESPACE) != 0;
    case ZEND_DECLARE_FUNCTION:
    case ZEND_DECLARE_CLASS:
    case ZEND_DECLARE_CLASS_DELAYED:
    case ZEND_DECLARE_ANON_CLASS:
    case ZEND_INIT_NS_FCALL_BY_NAME:
    case ZEND_JMP_FRAMELESS:
      return true;
    default:
      return false;
  }
}

bool canRunAgain(const zend_op_array& code) {
  return std::ranges::none_of(std::span{code.opcodes, code.last}, remembersFirstRun) &&
         std::ranges::all_of(nestedIn(code), [](auto* nested) { return canRunAgain(*nested); });
}

void release(zend_op_array*& script) {
  if (script != nullptr) destroy_op_array(std::exchange(script, nullptr));
}

}  // namespace

void shareEval(zend_op_array& script) {
  auto& [kept, keptCount, isEnding] = thisThread->evals;
  if (script.num_dynamic_func_defs == 0 || script.static_variables != nullptr || isEnding ||
      !canRunAgain(script))
    return;
  auto* entry = std::ranges::find_if(kept, [&](const zend_op_array* earlier) {
    return earlier != nullptr && zend::areEqual(earlier, &script);
  });
  if (entry != kept.end()) {
    destroy_op_array(&script);
  } else {
    entry = &kept[keptCount++ % kept.size()];
    release(*entry);
    // A copy that is running may outlive the entry, and its record points here.
    *entry = new (zend_arena_alloc(&CG(arena), sizeof script)) zend_op_array{script};
    jit::attachUncached(**entry);
  }
  script = **entry;
  ++*script.refcount;
}

void startSharingEvals() { thisThread->evals = {}; }

void stopSharingEvals() {
  thisThread->evals.isEnding = true;
  for (zend_op_array*& entry : thisThread->evals.scripts) release(entry);
}

}  // namespace tusk::extension
