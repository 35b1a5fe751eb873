#include "jit/attach.h"

#include <algorithm>

#include "jit/jump_start.h"
#include "jit/restart.h"
#include "jit/retire.h"
#include "jit/selection.h"
#include "jit/site_life.h"
#include "jit/standing.h"
#include "jit/stubs.h"
#include "runtime/bindings.h"
#include "zend/debugger.h"
#include "zend/oplines.h"

namespace tusk::jit {
namespace {

using profile::FunctionRecord;
using profile::Site;

// Top-level code without a loop runs about once in a request, so no more than this is worth a
// compile.
constexpr uint32_t kStraightScriptLimit = 2000;

struct Hook {
  uint32_t opline;
  Site::Kind kind;
};

// The entry, then the other sites in the order of their oplines.
std::vector<Hook> findHooks(const zend_op_array& code) {
  std::vector<Hook> hooks{{zend::bodyStartOf(code), Site::Kind::Entry}};
  for (const zend::LoopRange& loop : zend::loopRangesOf(code))
    hooks.push_back({loop.header, Site::Kind::Loop});
  for (uint32_t index = 0; index + 1 < code.last; ++index) {
    const uint8_t opcode = code.opcodes[index].opcode;
    if (opcode == ZEND_GENERATOR_CREATE || opcode == ZEND_YIELD || opcode == ZEND_YIELD_FROM ||
        opcode == ZEND_INCLUDE_OR_EVAL) {
      hooks.push_back({index + 1, Site::Kind::Resume});
    }
  }
  const auto others = std::ranges::subrange{hooks.begin() + 1, hooks.end()};
  // A place that is both takes in all that a loop's translation would.
  std::ranges::stable_sort(others, [](Hook a, Hook b) {
    return a.opline != b.opline ? a.opline < b.opline : a.kind > b.kind;
  });
  hooks.erase(std::ranges::unique(others, {}, &Hook::opline).begin(), hooks.end());
  hooks.resize(std::min<size_t>(hooks.size(), kSiteLimit));
  return hooks;
}

bool isLongStraightScript(const zend_op_array& code) {
  return code.function_name == nullptr && code.last > kStraightScriptLimit &&
         zend::loopRangesOf(code).empty();
}

// As a file with one class does. Entering compiled code would cost more than running it.
bool onlyDeclares(const zend_op_array& code) {
  const auto declares = [](const zend_op& op) {
    return op.opcode == ZEND_DECLARE_CLASS || op.opcode == ZEND_DECLARE_CLASS_DELAYED ||
           op.opcode == ZEND_NOP || op.opcode == ZEND_RETURN;
  };
  return code.function_name == nullptr && server.settings.hasAutoThreshold &&
         std::ranges::all_of(std::span{code.opcodes, code.last}, declares);
}

// Another extension handles one of its oplines, and may do anything there.
bool hasForeignHandler(const zend_op_array& code) {
  static const void* const foreign = [] {
    zend_op op{};
    op.opcode = ZEND_USER_OPCODE;
    zend_vm_set_opcode_handler(&op);
    return op.handler;
  }();
  const std::span oplines{code.opcodes, code.last};
  return zend::findDebugger() != nullptr ||
         std::ranges::find(oplines, foreign, &zend_op::handler) != oplines.end();
}

bool isPatched(const zend_op_array& code, const Store& store) {
  // A site may have given its opline back since.
  const FunctionRecord* record = profile::recordOf(code);
  if (store.cache->records.contains(record) && record->code != nullptr &&
      record->oplines == code.opcodes)
    return true;
  const uint32_t start = zend::bodyStartOf(code);
  const bool isGenerator = code.opcodes[start].opcode == ZEND_GENERATOR_CREATE;
  return isTuskHandler(std::atomic_ref{code.opcodes[start + (isGenerator ? 1 : 0)].handler});
}

void reset(FunctionRecord& record) {
  beginLife(record);
  record.profile = nullptr;
  record.links = nullptr;
  matchSavedProfile(record);
}

void unpatch(const FunctionRecord& record) {
  for (uint32_t index = 0; index < record.code->last; ++index) {
    record.handlerAt(index) = record.originalHandler(index);
  }
}

size_t bytesOf(size_t siteCount) { return sizeof(FunctionRecord) + siteCount * sizeof(Site); }

bool isClosure(const zend_op_array& code) { return (code.fn_flags & ZEND_ACC_CLOSURE) != 0; }

// It keeps its place in the store's list.
FunctionRecord* reuseRecord(size_t siteCount) {
  const auto spare = thisThread->spareRecords.find(siteCount);
  if (spare == thisThread->spareRecords.end() || spare->second.empty()) return nullptr;
  FunctionRecord* record = spare->second.back();
  spare->second.pop_back();
  FunctionRecord* older = record->older;
  std::memset(static_cast<void*>(record), 0, bytesOf(siteCount));
  record->older = older;
  return record;
}

void enlist(FunctionRecord& record, Store& store) {
  record.older = store.newestRecord;
  while (!store.newestRecord.compare_exchange_weak(record.older, &record)) {
  }
  ++store.recordCount;
}

void attach(zend_op_array& code, const zend_op_array* enclosing, Store& store) {
  if (isPatched(code, store)) {
    adoptCopy(code);
    return;
  }
  code.reserved[profile::recordSlot] = nullptr;
  if ((code.fn_flags & ZEND_ACC_ABSTRACT) != 0 || !isSelected(code, enclosing, store) ||
      code.last > server.settings.maxFunctionSize || isLongStraightScript(code) ||
      onlyDeclares(code) || hasForeignHandler(code))
    return;
  const std::vector<Hook> hooks = findHooks(code);
  FunctionRecord* const reused = store.cache->isShared() ? nullptr : reuseRecord(hooks.size());
  auto* record =
      reused != nullptr
          ? reused
          : reinterpret_cast<FunctionRecord*>(store.cache->records.take(bytesOf(hooks.size())));
  if (record == nullptr) return;
  record->code = &code;
  record->oplines = code.opcodes;
  record->cache = store.cache;
  record->siteCount = hooks.size();
  record->enclosing = enclosing;
  record->origin = originFor(code, store);
  record->isPreloaded = php_during_module_startup();
  for (size_t number = 0; number < hooks.size(); ++number) {
    Site& site = record->sites()[number];
    site.record = record;
    site.opline = hooks[number].opline;
    site.kind = hooks[number].kind;
    site.next = code.opcodes[site.opline].handler;
    site.hooked = number > 0 || ((code.fn_flags & ZEND_ACC_GENERATOR) == 0 &&
                                 (hooks.size() == 1 || hooks[1].opline != site.opline));
  }
  // A worker that is running a copy of the function looks for the record as soon as it is patched.
  if (reused == nullptr) enlist(*record, store);
  reset(*record);
  std::atomic_ref{code.reserved[profile::recordSlot]}.store(record, std::memory_order_release);
  // What is taken later does not survive a restart of opcache, as this record does.
  if (record->isPreloaded && !keepHandlers(*record)) exclude(*record, Lease{store.cache->lease});
}

// A closure gets its record with the function around it, which says whether it is excluded.
void attachWithClosures(zend_op_array& code, const zend_op_array* enclosing, Store& store) {
  attach(code, enclosing, store);
  if (code.function_name != nullptr && !isClosure(code)) enclosing = &code;
  for (zend_op_array* nested : zend::nestedIn(code)) {
    if (isClosure(*nested) && !isPatched(*nested, store))
      attachWithClosures(*nested, enclosing, store);
  }
}

void noteFunction(const zend_op_array& code) {
  runtime::noteFunction(reinterpret_cast<const zend_function&>(code));
}

void attachNestedFunctions(const zend_op_array& code) {
  for (zend_op_array* nested : zend::nestedIn(code))
    isClosure(*nested) ? attachNestedFunctions(*nested) : attachUncached(*nested);
}

// Nothing points to the record of a script or a closure that has stayed cold, and that no profile
// has seen.
bool isDisposable(const FunctionRecord& record) {
  return (record.code->function_name == nullptr || isClosure(*record.code)) &&
         record.handlers == nullptr && !record.hasCode() && !record.isTarget &&
         record.savedNumber == 0 && !server.settings.inspect;
}

}  // namespace

void attachCached(zend_op_array& code) {
  Store& store = *server.shared;
  const bool isPreloading = php_during_module_startup();
  if (!isPreloading) noticeRestart();
  noteFunction(code);
  if (code.function_name == nullptr) code.reserved[server.claimSlot] = &code;
  if (isClosure(code) || (!isPreloading && standing().pool == nullptr)) return;
  attachWithClosures(code, nullptr, store);
  if (isPreloading) {
    store.newestPreloaded = store.newestRecord;
    store.newestPreloadedMatch = store.newestMatch;
    store.cache->records.keep();
  }
}

void attachWithClosures(zend_op_array& code, Store& store) {
  attachWithClosures(code, nullptr, store);
}

void attachUncached(zend_op_array& code) {
  if (profile::recordOf(code) != nullptr || standing().pool == nullptr ||
      !standing().pool->reason.empty())
    return;
  noteFunction(code);
  attachWithClosures(code, nullptr, *thisThread->uncached);
  attachNestedFunctions(code);
}

void detach(zend_op_array& code) {
  FunctionRecord* record = profile::recordOf(code);
  Store& store = *thisThread->uncached;
  if (!store.cache->records.contains(record) || record->code == nullptr) return;
  // A long-running worker may call eval() without end.
  if (isDisposable(*record)) thisThread->spareRecords[record->siteCount].push_back(record);
  if (record->profile != nullptr || record->hasCode()) ++request().deadHotScripts;
  record->code = nullptr;
}

FunctionRecord* adoptCopy(zend_op_array& code) {
  for (const Store* store : {thisThread->uncached, server.shared}) {
    if (store == nullptr) continue;
    for (FunctionRecord* record = store->newestRecord; record != nullptr; record = record->older) {
      if (record->code != nullptr && record->oplines == code.opcodes) {
        code.reserved[profile::recordSlot] = record;
        return record;
      }
    }
  }
  return nullptr;
}

void resetRecords(FunctionRecord* newest) {
  for (FunctionRecord* record = newest; record != nullptr; record = record->older) {
    const auto isCold = [](const Site& site) { return site.state == profile::SiteState::Cold; };
    if (record->profile == nullptr && record->links == nullptr &&
        std::ranges::all_of(record->sites(), isCold))
      continue;
    unpatch(*record);
    reset(*record);
  }
}

}  // namespace tusk::jit
