#include "extension/pool.h"

#include "extension/compatibility.h"
#include "extension/ini.h"
#include "extension/neighbours.h"
#include "extension/owners.h"
#include "extension/thread.h"
#include "runtime/bindings.h"
#include "zend/builtins.h"
#include "zend/lifetime.h"
#include "zend/opcache.h"
#include "zend/tables.h"

namespace tusk::extension {
namespace {

// They add and remove methods, and change their flags, where compiled code takes those for fixed.
constexpr std::string_view kRedeclaringFunctions[] = {"uopz_add_function", "uopz_del_function",
                                                      "uopz_flags"};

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

bool hasFileCache() { return zend::namesFileCache() && isOpcacheOn(); }

jit::PoolVerdict judge() {
  noteOwnBuiltins();
  if (std::string reason = findProtectedMemory(); !reason.empty())
    return {std::move(reason), false};
  zend::BuiltinChanges changes = zend::findBuiltinChanges();
  if (changes.hasChangedClass) {
    return {"this pool changes a built-in class of the other pools; set disable_classes in php.ini",
            false};
  }
  try {
    return {.reason = readFlag("tusk.enable") ? "" : "tusk.enable is 0",
            .changedBuiltins = std::move(changes.functions)};
  } catch (const std::invalid_argument& error) {
    return {error.what(), false};
  }
}

// Logs a cause that nobody has asked for.
void judgeAgain() {
  jit::PoolVerdict& verdict = thisThread->verdict;
  const std::string earlier = std::move(verdict.reason);
  verdict = judge();
  verdict.usesFileCache = hasFileCache();
  if (!verdict.mayJoin && verdict.reason != earlier)
    php_log_err(("Tusk is off in this pool: " + verdict.reason).c_str());
}

// The rest of the request is interpreted. Each worker logs a cause once.
void standAside(std::string reason) {
  Thread& thread = *thisThread;
  if (!jit::standing().pool->reason.empty()) return;
  if (reason != thread.verdictOfRequest.reason)
    php_log_err(("Tusk is off in a request: " + reason).c_str());
  thread.verdictOfRequest = thread.verdict;
  thread.verdictOfRequest.reason = std::move(reason);
  jit::standing().pool = &thread.verdictOfRequest;
  jit::reconsiderStanding();
}

void standAsideIfHooked() {
  if (haveHooksChanged() && jit::standing().pool->reason.empty())
    standAside(describeChangedHooks());
}

void ZEND_FASTCALL loadExtensionAndJudge(INTERNAL_FUNCTION_PARAMETERS) {
  loadExtension(INTERNAL_FUNCTION_PARAM_PASSTHRU);
  if (jit::standing().pool == nullptr) return;
  judgeAgain();
  thisThread->judged = {};
  standAsideIfHooked();
  jit::reconsiderStanding();
  if (jit::hasJoined()) runtime::fillSlotsIfShadowed(jit::server.shared->keys.words);
}

void ZEND_FASTCALL standAsideAndRedeclare(INTERNAL_FUNCTION_PARAMETERS) {
  const zif_handler redeclare = zend::registeredHandlerOf(*execute_data->func);
  if (jit::standing().pool != nullptr)
    standAside(blameOwnerOf(reinterpret_cast<const void*>(redeclare), "has changed a declaration"));
  redeclare(INTERNAL_FUNCTION_PARAM_PASSTHRU);
}

void beginJudging() {
  Thread& thread = *thisThread;
  // Each thread gets a copy of the entries, even the first, once PHP has started.
  thread.entries = findEntries();
  thread.verdict.usesFileCache = hasFileCache();
  // An extension may replace handlers only as each request begins.
  if (circumstancesOf(*thread.entries) == atStart && !zend::haveHandlersChanged())
    thread.judged = atStart;
}

}  // namespace

void watchPool() {
  atStart = circumstancesOf(findEntries());
  loadExtension = zend::replaceHandler("dl", loadExtensionAndJudge);
  for (const std::string_view name : kRedeclaringFunctions)
    zend::replaceHandler(name, standAsideAndRedeclare);
}

void beginRequestInPool() {
  if (!jit::isReady()) return;
  Thread& thread = *thisThread;
  if (jit::standing().pool == nullptr) {
    if (!thread.entries) beginJudging();
    if (const Circumstances now = circumstancesOf(*thread.entries);
        std::exchange(thread.judged, now) != now)
      judgeAgain();
    jit::beginRequest(thread.verdict);
  }
  standAsideIfHooked();
}

bool usesFileCache() {
  const jit::PoolVerdict* pool = jit::standing().pool;
  // What is preloaded is never written.
  return pool != nullptr ? pool->usesFileCache : !php_during_module_startup() && hasFileCache();
}

}  // namespace tusk::extension
