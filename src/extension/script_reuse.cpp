#include "extension/script_reuse.h"

#include <algorithm>
#include <span>

#include "extension/thread.h"
#include "jit/attach.h"
#include "zend/equality.h"
#include "zend/oplines.h"

namespace tusk::extension {
namespace {

constexpr size_t kRecentHashes = 1024;
// What is kept counts against memory_limit, at some 60 bytes an opline.
constexpr size_t kKeptOplineLimit = 16384;
constexpr size_t kOplinesPerHeader = 16;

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

// Such a literal can become a root of the cycle collector, and would stay one for the next run. The
// table of a `switch` or of in_array() is only searched.
bool handsOutArray(const zend_op& op) {
  const auto isCounted = [](zend::Operand operand) {
    return operand.isConstant() && Z_TYPE_INFO_P(operand.literal) == IS_ARRAY_EX;
  };
  const bool searches = op.opcode == ZEND_IN_ARRAY || op.opcode == ZEND_SWITCH_LONG ||
                        op.opcode == ZEND_SWITCH_STRING || op.opcode == ZEND_MATCH;
  return isCounted(zend::op1(op)) || (isCounted(zend::op2(op)) && !searches);
}

bool canRunAgain(const zend_op_array& code) {
  const std::span oplines{code.opcodes, code.last};
  return std::ranges::none_of(oplines, remembersFirstRun) &&
         std::ranges::none_of(oplines, handsOutArray) &&
         std::ranges::all_of(nestedIn(code), [](auto* nested) { return canRunAgain(*nested); });
}

// In oplines, with long strings counted as the oplines that take as much memory.
size_t sizeOf(const zend_op_array& code) {
  size_t size = kOplinesPerHeader + code.last;
  for (const zval& literal : std::span{code.literals, static_cast<size_t>(code.last_literal)}) {
    if (Z_TYPE(literal) == IS_STRING) size += Z_STRLEN(literal) / sizeof(zend_op);
    if (Z_TYPE(literal) == IS_ARRAY) size += zend_hash_num_elements(Z_ARR(literal));
  }
  for (const zend_op_array* nested : nestedIn(code)) size += sizeOf(*nested);
  return size;
}

// Null unless it has come twice, so that scripts which are all different leave nothing behind.
zend_op_array* keep(zend_op_array& script, uint64_t hash) {
  KeptScripts& kept = thisThread->scripts;
  kept.recentHashes.resize(kRecentHashes);
  if (std::exchange(kept.recentHashes[hash % kRecentHashes], hash) != hash) return nullptr;
  const size_t size = sizeOf(script);
  if (kept.oplines + size > kKeptOplineLimit) return nullptr;
  kept.oplines += size;
  auto* copy = new (zend_arena_alloc(&CG(arena), sizeof script)) zend_op_array{script};
  jit::attachUncached(*copy);
  return kept.byHash[hash] = copy;
}

}  // namespace

void shareScript(zend_op_array& script) {
  KeptScripts& kept = thisThread->scripts;
  if (script.static_variables != nullptr || kept.isEnding || script.last > kKeptOplineLimit ||
      (script.num_dynamic_func_defs == 0 && zend::loopRangesOf(script).empty()) ||
      !canRunAgain(script))
    return;
  const uint64_t hash = zend::hashOf(script);
  const auto found = kept.byHash.find(hash);
  const bool isKnown = found != kept.byHash.end();
  const zend_op_array* earlier = isKnown ? found->second : keep(script, hash);
  if (earlier == nullptr || (isKnown && !zend::areEqual(earlier, &script))) return;
  if (isKnown) destroy_op_array(&script);
  script = *earlier;
  ++*script.refcount;
}

void startSharingScripts() { thisThread->scripts = {}; }

void stopSharingScripts() {
  KeptScripts& kept = thisThread->scripts;
  kept.isEnding = true;
  for (const auto& [hash, script] : std::exchange(kept.byHash, {})) destroy_op_array(script);
}

}  // namespace tusk::extension
