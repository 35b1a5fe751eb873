#include "extension/script_reuse.h"

#include <algorithm>
#include <span>

#include "extension/script_arrays.h"
#include "extension/thread.h"
#include "jit/attach.h"
#include "zend/equality.h"
#include "zend/oplines.h"

namespace tusk::extension {
namespace {

using zend::nestedIn;

constexpr size_t kRecentHashes = 1024;
// What is kept counts against memory_limit, at some 60 bytes an opline.
constexpr size_t kKeptOplineLimit = 16384;
constexpr size_t kOplinesPerHeader = 16;
// A closure is often replaced only after its successor has been made.
constexpr size_t kCopyLimit = 2;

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

bool isInUse(const zend_op_array& code) {
  return *code.refcount != 1 ||
         std::ranges::any_of(nestedIn(code), [](auto* nested) { return isInUse(*nested); });
}

// Two runs at a time must not have one array, which would make one root of two.
bool isAvailable(const KeptScript& kept) {
  return kept.code != nullptr && (kept.arrays.empty() || !isInUse(*kept.code));
}

// From here on, the script is freed when the interpreter would free it.
void giveUpIfTouched(const zend_op_array& closure) {
  if (!thisThread.exists() || thisThread->scripts.byClosure.empty()) return;
  auto& byClosure = thisThread->scripts.byClosure;
  const auto found = byClosure.find(closure.refcount);
  if (found == byClosure.end() || areUntouched(found->second->arrays)) return;
  KeptScript* kept = found->second;
  std::erase_if(byClosure, [&](const auto& each) { return each.second == kept; });
  destroy_op_array(std::exchange(kept->code, nullptr));
}

void noteClosures(const zend_op_array& code, KeptScript& kept) {
  for (const zend_op_array* nested : nestedIn(code)) {
    thisThread->scripts.byClosure[nested->refcount] = &kept;
    noteClosures(*nested, kept);
  }
}

// Not unless it has come twice, so that scripts which are all different leave nothing behind.
void keep(zend_op_array& script, uint64_t hash) {
  KeptScripts& all = thisThread->scripts;
  all.recentHashes.resize(kRecentHashes);
  if (std::exchange(all.recentHashes[hash % kRecentHashes], hash) != hash) return;
  const size_t size = sizeOf(script);
  if (all.oplines + size > kKeptOplineLimit) return;
  std::optional<ConstantArrays> arrays = arraysOfClosures(script);
  if (!arrays || !areUntouched(*arrays)) return;
  all.oplines += size;
  auto* copy = new (zend_arena_alloc(&CG(arena), sizeof script)) zend_op_array{script};
  jit::attachUncached(*copy);
  KeptScript& kept = all.byHash.emplace(hash, KeptScript{copy, std::move(*arrays)})->second;
  if (!kept.arrays.empty()) {
    watchClosures(giveUpIfTouched);
    noteClosures(*copy, kept);
  }
  script = *copy;
  ++*script.refcount;
}

}  // namespace

void shareScript(zend_op_array& script) {
  KeptScripts& all = thisThread->scripts;
  if (script.static_variables != nullptr || all.isEnding || script.last > kKeptOplineLimit ||
      (script.num_dynamic_func_defs == 0 && zend::loopRangesOf(script).empty()) ||
      !canRunAgain(script))
    return;
  const uint64_t hash = zend::hashOf(script);
  const auto [first, last] = all.byHash.equal_range(hash);
  const auto found = std::find_if(first, last, [](auto& each) { return isAvailable(each.second); });
  if (found == last) {
    if (all.byHash.count(hash) < kCopyLimit) keep(script, hash);
    return;
  }
  const zend_op_array* earlier = found->second.code;
  if (!zend::areEqual(earlier, &script)) return;
  destroy_op_array(&script);
  script = *earlier;
  ++*script.refcount;
}

void startSharingScripts() { thisThread->scripts = {}; }

void stopSharingScripts() {
  KeptScripts& all = thisThread->scripts;
  all.isEnding = true;
  all.byClosure.clear();
  for (const auto& [hash, kept] : std::exchange(all.byHash, {})) {
    if (kept.code != nullptr) destroy_op_array(kept.code);
  }
}

}  // namespace tusk::extension
