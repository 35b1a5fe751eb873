#include "jit/attach.h"

#include <algorithm>

#include "jit/jump_start.h"
#include "jit/restart.h"
#include "jit/site_life.h"
#include "jit/stubs.h"
#include "runtime/bindings.h"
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

// A pattern is a name, the start of a path, or both as NAME@PATH.
bool matches(const zend_op_array& code, std::string_view pattern) {
  const size_t slash = std::min(pattern.find('/'), pattern.size());
  std::string name{pattern.substr(0, slash)};
  if (name.ends_with('@')) name.pop_back();
  return zend::view(code.filename).starts_with(pattern.substr(slash)) &&
         (name.empty() || strcasecmp(name.c_str(), zend::nameOf(code).c_str()) == 0);
}

bool isExcluded(const zend_op_array& code) {
  const Settings& settings = instance.settings;
  const auto isIn = [&](const std::vector<std::string>& patterns) {
    return std::ranges::any_of(patterns,
                               [&](const auto& pattern) { return matches(code, pattern); });
  };
  return code.last > settings.maxFunctionSize || isIn(settings.excluded) ||
         (!settings.only.empty() && !isIn(settings.only));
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
  return code.function_name == nullptr && instance.settings.hasAutoThreshold &&
         std::ranges::all_of(std::span{code.opcodes, code.last}, declares);
}

bool isPatched(const zend_op_array& code) {
  const uint32_t start = zend::bodyStartOf(code);
  const bool isGenerator = code.opcodes[start].opcode == ZEND_GENERATOR_CREATE;
  return isTuskHandler(code.opcodes[start + (isGenerator ? 1 : 0)].handler);
}

void reset(FunctionRecord& record) {
  beginLife(record);
  record.profile = nullptr;
  record.links = nullptr;
  matchSavedProfile(record);
}

void unpatch(const FunctionRecord& record) {
  for (uint32_t index = 0; index < record.code->last; ++index) {
    record.oplines[index].handler = record.originalHandler(index);
  }
}

void attach(zend_op_array& code, Store& store) {
  runtime::noteCompiledFunction(code);
  if (isPatched(code)) {
    adoptCopy(code);
    return;
  }
  code.reserved[profile::recordSlot] = nullptr;
  if ((code.fn_flags & ZEND_ACC_ABSTRACT) != 0 || isExcluded(code) || isLongStraightScript(code) ||
      onlyDeclares(code))
    return;
  const std::vector<Hook> hooks = findHooks(code);
  auto* record = reinterpret_cast<FunctionRecord*>(
      store.cache->records.take(sizeof(FunctionRecord) + hooks.size() * sizeof(Site)));
  if (record == nullptr) return;
  record->code = &code;
  record->oplines = code.opcodes;
  record->cache = store.cache;
  record->siteCount = hooks.size();
  for (size_t number = 0; number < hooks.size(); ++number) {
    Site& site = record->sites()[number];
    site.record = record;
    site.opline = hooks[number].opline;
    site.kind = hooks[number].kind;
    site.hooked = number > 0 || ((code.fn_flags & ZEND_ACC_GENERATOR) == 0 &&
                                 (hooks.size() == 1 || hooks[1].opline != site.opline));
  }
  code.reserved[profile::recordSlot] = record;
  reset(*record);
  record->older = store.newestRecord;
  store.newestRecord = record;
}

// Nothing points to the record of a file or an eval() that has stayed cold.
bool isDisposable(const FunctionRecord& record) {
  return record.code->function_name == nullptr && record.profile == nullptr &&
         std::ranges::all_of(record.sites(), [](const Site& site) { return site.code == nullptr; });
}

}  // namespace

void attachCached(zend_op_array& code) {
  Store& store = *instance.shared;
  const bool isPreloading = php_during_module_startup();
  if (!isPreloading) noticeRestart();
  attach(code, store);
  if (isPreloading) {
    store.newestPreloaded = store.newestRecord;
    store.cache->records.keep();
  }
}

void attachUncached(zend_op_array& code) {
  if (profile::recordOf(code) != nullptr) return;
  attach(code, *instance.uncached);
  for (zend_op_array* nested : std::span{code.dynamic_func_defs, code.num_dynamic_func_defs})
    attachUncached(*nested);
}

void detach(zend_op_array& code) {
  FunctionRecord* record = profile::recordOf(code);
  Store& store = *instance.uncached;
  if (!store.cache->records.contains(record) || record->code == nullptr) return;
  // A long-running worker may call eval() without end.
  if (record == store.newestRecord && isDisposable(*record)) {
    store.newestRecord = record->older;
    store.cache->records.giveBackFrom(record);
  } else {
    record->code = nullptr;
  }
}

FunctionRecord* adoptCopy(zend_op_array& code) {
  for (const Store* store : {instance.uncached, instance.shared}) {
    for (FunctionRecord* record = store->newestRecord; record != nullptr; record = record->older) {
      if (record->code != nullptr && record->oplines == code.opcodes) {
        code.reserved[profile::recordSlot] = record;
        return record;
      }
    }
  }
  return nullptr;
}

void resetPreloaded() {
  for (auto* record = instance.shared->newestPreloaded; record != nullptr; record = record->older) {
    unpatch(*record);
    reset(*record);
  }
}

void detachPreloaded() {
  for (FunctionRecord* record = instance.shared->newestRecord; record != nullptr;
       record = record->older)
    unpatch(*record);
}

}  // namespace tusk::jit
