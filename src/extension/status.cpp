#include "extension/status.h"

#include <numeric>

#include "extension/neighbours.h"
#include "extension/thread.h"
#include "insight/compilation.h"
#include "jit/crash_guard.h"
#include "jit/jump_start.h"
#include "jit/limits.h"
#include "jit/log.h"
#include "jit/opcache_hold.h"
#include "jit/retranslate_all.h"
#include "jit/selection.h"
#include "jit/standing.h"

namespace tusk::extension {
namespace {

// Adds up a figure of the shared cache and the same one of this thread's own.
template <typename Get>
zend_long total(Get get) {
  if (!jit::isReady()) return 0;
  return static_cast<zend_long>(get(*jit::server.shared)) +
         static_cast<zend_long>(get(*jit::thisThread->uncached));
}

zval* addArray(zval* parent, const char* key) {
  zval array;
  array_init(&array);
  return zend_hash_str_update(Z_ARR_P(parent), key, std::strlen(key), &array);
}

void addOplineCounts(zval* stats, const char* key, translate::OplineCounts::ByOpcode counts) {
  add_assoc_long(
      addArray(stats, key), "all",
      static_cast<zend_long>(std::accumulate(counts.begin(), counts.end(), uint64_t{0})));
  zval* byOpcode = zend_hash_str_find(Z_ARR_P(stats), key, std::strlen(key));
  for (int opcode = 0; opcode <= ZEND_VM_LAST_OPCODE; ++opcode) {
    if (counts[opcode] != 0)
      add_assoc_long(byOpcode, zend_get_opcode_name(opcode),
                     static_cast<zend_long>(counts[opcode]));
  }
}

void addStats(zval* status) {
  const jit::Counters& counters = jit::thisThread->counters;
  zval* stats = addArray(status, "stats");
  addOplineCounts(stats, "native", jit::server.oplines.native);
  addOplineCounts(stats, "interpret_one", jit::server.oplines.interpreted);
  addOplineCounts(stats, "interpreter", jit::server.oplines.interpreter);
  zval* exits = addArray(stats, "exits");
  for (int reason = 0; reason < runtime::kExitReasonCount; ++reason) {
    add_assoc_long(exits, runtime::nameOf(static_cast<runtime::ExitReason>(reason)),
                   static_cast<zend_long>(counters.exitsByReason[reason]));
  }
}

void addRestriction(zval* status, bool isEnabled) {
  const std::string& text = thisThread->scratchText = isEnabled ? findRestriction() : "";
  text.empty() ? add_assoc_null(status, "restriction")
               : add_assoc_string(status, "restriction", text.c_str());
}

void addSavedProfile(zval* status) {
  const jit::LoadedProfileStatus& loaded = jit::server.loadedStatus;
  zval* saved = addArray(status, "saved_profile");
  add_assoc_long(saved, "functions", static_cast<zend_long>(loaded.functions));
  add_assoc_long(saved, "used",
                 total([](jit::Store& store) { return store.totals.restoredProfiles.load(); }));
  loaded.error.empty() ? add_assoc_null(saved, "error")
                       : add_assoc_string(saved, "error", loaded.error.c_str());
}

void addRetranslation(zval* status) {
  const jit::RetranslationStatus now = jit::retranslationStatus();
  zval* retranslation = addArray(status, "retranslation");
  add_assoc_string(retranslation, "phase", now.phase);
  add_assoc_long(retranslation, "translations", static_cast<zend_long>(now.translations));
  add_assoc_long(retranslation, "huge_page_bytes", static_cast<zend_long>(now.hugePageBytes));
}

void addLimits(zval* status) {
  const auto limits = jit::limits();
  const auto stopsCompiling = [](const jit::Limit& limit) {
    return limit.isReached && std::string_view{limit.name} != "exclusions";
  };
  add_assoc_bool(status, "cache_full", std::ranges::any_of(limits, stopsCompiling));
  zval* reached = addArray(status, "limits");
  for (const jit::Limit& limit : limits) add_assoc_bool(reached, limit.name, limit.isReached);
}

void addMatches(zval* status) {
  addArray(status, "exclude");
  addArray(status, "only");
  if (!jit::isReady()) return;
  for (const jit::MatchCount& count : jit::countMatches()) {
    const char* list = count.isOnly ? "only" : "exclude";
    add_assoc_long(zend_hash_str_find(Z_ARR_P(status), list, std::strlen(list)), count.item.c_str(),
                   static_cast<zend_long>(count.functions));
  }
}

void addCrashes(zval* status) {
  const bool hasStarted = jit::server.enabled;
  add_assoc_long(status, "crash_count",
                 hasStarted ? static_cast<zend_long>(jit::server.controls->crashes) : 0);
  zval* crashes = addArray(status, "crashes");
  if (!hasStarted) return;
  for (const jit::AddedExclusion* crash : jit::visibleCrashes()) {
    zval entry;
    array_init(&entry);
    add_assoc_string(&entry, "function", crash->item.c_str());
    add_assoc_string(&entry, "file", crash->file.c_str());
    add_assoc_long(&entry, "line", crash->line);
    add_assoc_long(&entry, "signal", crash->signal);
    add_next_index_zval(crashes, &entry);
  }
}

}  // namespace

std::string_view reasonForBeingOff() {
  if (!jit::server.enabled) return reasonForNotStarting;
  if (!jit::isReady()) return thisThread->reasonForNotStarting;
  if (jit::standing().standsAside && jit::mayLoseOpcache())
    return "threads cannot keep opcache from restarting without /proc; mount it";
  const jit::PoolVerdict* pool = jit::standing().pool;
  if (pool != nullptr && !pool->reason.empty()) return pool->reason;
  return jit::server.controls->isDisabled ? "it has been disabled; call Tusk\\enable()" : "";
}

void describeStatus(zval& into) {
  zval* status = &into;
  using jit::Store;
  array_init(status);
  const std::string_view reason = reasonForBeingOff();
  add_assoc_bool(status, "enabled", reason.empty());
  reason.empty() ? add_assoc_null(status, "reason")
                 : add_assoc_stringl(status, "reason", reason.data(), reason.size());
  addRestriction(status, reason.empty());
  zval* translations = addArray(status, "translations");
  for (int kind = 0; kind < 3; ++kind) {
    add_assoc_long(translations, jit::nameOf(static_cast<jit::TranslationKind>(kind)),
                   total([&](Store& store) { return store.totals.translations[kind].load(); }));
  }
  add_assoc_long(status, "failed_translations",
                 total([](Store& store) { return store.totals.failures.load(); }));
  add_assoc_long(status, "abandoned_translations",
                 total([](Store& store) { return store.totals.givenUp.load(); }));
  add_assoc_long(status, "inlined_calls",
                 total([](Store& store) { return store.totals.inlinedCalls.load(); }));
  add_assoc_long(status, "code_bytes",
                 total([](Store& store) { return store.cache->codeBytes(); }));
  add_assoc_long(status, "metadata_bytes",
                 total([](Store& store) { return store.cache->metadataBytes(); }));
  add_assoc_long(status, "cache_size", static_cast<zend_long>(jit::server.settings.cacheSize));
  addLimits(status);
  add_assoc_long(status, "restarts",
                 total([](Store& store) { return store.totals.restarts.load(); }));
  add_assoc_long(status, "reclaims",
                 total([](Store& store) { return store.totals.reclaims.load(); }));
  add_assoc_double(status, "compile_seconds", 1e-9 * static_cast<double>(total([](Store& store) {
                                                return store.totals.compileNanoseconds.load();
                                              })));
  zval* phases = addArray(status, "phase_seconds");
  for (const auto& [name, nanoseconds] : insight::phaseTotals())
    add_assoc_double_ex(phases, name.data(), name.size(), 1e-9 * static_cast<double>(nanoseconds));
  add_assoc_long(status, "entries", static_cast<zend_long>(jit::entryCount()));
  add_assoc_long(status, "exits", static_cast<zend_long>(jit::thisThread->counters.exits));
  add_assoc_long(status, "failed_guards",
                 static_cast<zend_long>(jit::thisThread->counters.failedGuards));
  addRetranslation(status);
  addSavedProfile(status);
  addMatches(status);
  addCrashes(status);
  if (jit::server.settings.stats) addStats(status);
}

}  // namespace tusk::extension
