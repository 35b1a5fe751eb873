#include "extension/pool.h"

#include "extension/compatibility.h"
#include "extension/ini.h"
#include "extension/thread.h"
#include "runtime/bindings.h"
#include "zend/builtins.h"
#include "zend/lifetime.h"
#include "zend/tables.h"

namespace tusk::extension {
namespace {

Circumstances atStart;
zif_handler loadExtension = nullptr;

// Threads share the text, so its hash is not cached there.
zend_ulong hashOf(const zend_string& text) {
  return text.h != 0 ? text.h : zend_hash_func(text.val, text.len);
}

auto findEntries() {
  std::array<const zend_ini_entry*, std::size(kPoolSettings)> entries{};
  std::ranges::transform(kPoolSettings, entries.begin(), iniEntry);
  return entries;
}

Circumstances circumstancesOf(std::span<const zend_ini_entry* const> entries) {
  Circumstances now{zend_hash_num_elements(CG(function_table)),
                    zend_hash_num_elements(&module_registry)};
  std::ranges::transform(entries, now.settings.begin(), [](const zend_ini_entry* entry) {
    return entry != nullptr && entry->value != nullptr ? hashOf(*entry->value) : 0;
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
  jit::PoolVerdict& verdict = thisThread->verdict;
  const std::string earlier = std::move(verdict.reason);
  verdict = judge();
  if (!verdict.mayJoin && verdict.reason != earlier)
    php_log_err(("Tusk is off in this pool: " + verdict.reason).c_str());
}

void ZEND_FASTCALL loadExtensionAndJudge(INTERNAL_FUNCTION_PARAMETERS) {
  loadExtension(INTERNAL_FUNCTION_PARAM_PASSTHRU);
  if (jit::standing().pool == nullptr) return;
  judgeAgain();
  thisThread->judged = {};
  jit::reconsiderStanding();
  if (jit::hasJoined()) runtime::fillSlotsIfShadowed(jit::server.shared->keys.words);
}

}  // namespace

void watchPool() {
  atStart = circumstancesOf(findEntries());
  auto* dl =
      static_cast<zend_function*>(zend_hash_str_find_ptr(CG(function_table), ZEND_STRL("dl")));
  if (dl != nullptr)
    loadExtension = std::exchange(dl->internal_function.handler, loadExtensionAndJudge);
}

void beginRequestInPool() {
  if (!jit::isReady() || jit::standing().pool != nullptr) return;
  Thread& thread = *thisThread;
  // Each thread gets a copy of the entries, even the first, once PHP has started.
  if (!thread.entries) {
    thread.entries = findEntries();
    thread.judged = atStart;
  }
  if (const Circumstances now = circumstancesOf(*thread.entries);
      std::exchange(thread.judged, now) != now)
    judgeAgain();
  jit::beginRequest(thread.verdict);
}

}  // namespace tusk::extension
