#include "extension/pool.h"

#include "extension/compatibility.h"
#include "extension/ini.h"
#include "runtime/bindings.h"
#include "zend/builtins.h"
#include "zend/lifetime.h"
#include "zend/tables.h"

namespace tusk::extension {
namespace {

constexpr const char* kWatchedSettings[] = {"tusk.enable", "opcache.file_cache", "opcache.enable",
                                            "opcache.protect_memory", "disable_classes"};

// All that the verdict depends on, in a form that is quick to compare in each request.
struct Circumstances {
  bool operator==(const Circumstances&) const = default;

  uint32_t functions = 0;
  uint32_t modules = 0;
  std::array<zend_ulong, std::size(kWatchedSettings)> settings{};
};

std::array<const zend_ini_entry*, std::size(kWatchedSettings)> entries;
Circumstances judged;
jit::PoolVerdict verdict;
zif_handler loadExtension = nullptr;

Circumstances circumstances() {
  Circumstances now{zend_hash_num_elements(CG(function_table)),
                    zend_hash_num_elements(&module_registry)};
  std::ranges::transform(entries, now.settings.begin(), [](const zend_ini_entry* entry) {
    return entry != nullptr && entry->value != nullptr ? zend_string_hash_val(entry->value) : 0;
  });
  return now;
}

// An extension can have functions in a namespace too.
void noteOwnBuiltins() {
  for (const zend_function* function : zend::pointersIn<zend_function>(*CG(function_table))) {
    if (function->type == ZEND_INTERNAL_FUNCTION &&
        zend::lifetimeOf(*function) < zend::Lifetime::Server)
      runtime::noteFunction(*function);
  }
}

jit::PoolVerdict judge() {
  noteOwnBuiltins();
  if (std::string reason = findFileCache(); !reason.empty()) {
    runtime::noteUnseenFunctions();
    return {std::move(reason), false, false};
  }
  if (std::string reason = findWatcher(); !reason.empty()) return {std::move(reason), false, false};
  if (std::string reason = findProtectedMemory(); !reason.empty())
    return {std::move(reason), false};
  zend::BuiltinChanges changes = zend::findBuiltinChanges();
  if (changes.hasChangedClass) {
    return {"this pool changes a built-in class of the other pools; set disable_classes in php.ini",
            false};
  }
  try {
    return {readFlag("tusk.enable") ? "" : "tusk.enable is 0", true, true,
            std::move(changes.functions)};
  } catch (const std::invalid_argument& error) {
    return {error.what(), false};
  }
}

// Logs a cause that nobody has asked for.
void judgeAgain() {
  const std::string earlier = std::move(verdict.reason);
  verdict = judge();
  if (!verdict.mayJoin && verdict.reason != earlier)
    php_log_err(("Tusk is off in this pool: " + verdict.reason).c_str());
}

void ZEND_FASTCALL loadExtensionAndJudge(INTERNAL_FUNCTION_PARAMETERS) {
  loadExtension(INTERNAL_FUNCTION_PARAM_PASSTHRU);
  if (jit::standing.pool == nullptr) return;
  judgeAgain();
  judged = {};
  jit::reconsiderStanding();
  if (jit::hasJoined()) runtime::fillSlotsIfShadowed(jit::instance.shared->keys.words);
}

}  // namespace

void watchPool() {
  std::ranges::transform(kWatchedSettings, entries.begin(), iniEntry);
  judged = circumstances();
  verdict = {};
  auto* dl =
      static_cast<zend_function*>(zend_hash_str_find_ptr(CG(function_table), ZEND_STRL("dl")));
  if (dl != nullptr)
    loadExtension = std::exchange(dl->internal_function.handler, loadExtensionAndJudge);
}

void beginRequestInPool() {
  if (jit::standing.pool != nullptr) return;
  if (const Circumstances now = circumstances(); std::exchange(judged, now) != now) judgeAgain();
  jit::beginRequest(verdict);
}

}  // namespace tusk::extension
