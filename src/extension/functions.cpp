#include "extension/functions.h"

#include <numeric>

#include "insight/compilation.h"
#include "insight/snapshot.h"
#include "jit/jit.h"
#include "jit/jump_start.h"
#include "jit/log.h"
#include "jit/restart.h"
#include "jit/retranslate_all.h"

extern "C" {
#include <ext/spl/spl_exceptions.h>
}

namespace tusk::extension {
namespace {

// Adds up a figure of the shared cache and the same one of this process's own.
template <typename Get>
zend_long total(Get get) {
  if (jit::instance.shared == nullptr) return 0;
  return static_cast<zend_long>(get(*jit::instance.shared)) +
         static_cast<zend_long>(get(*jit::instance.uncached));
}

zval* addArray(zval* parent, const char* key) {
  zval array;
  array_init(&array);
  return zend_hash_str_update(Z_ARR_P(parent), key, std::strlen(key), &array);
}

void addOplineCounts(zval* stats, const char* key, std::span<const uint64_t, 256> counts) {
  add_assoc_long(addArray(stats, key), "all",
                 static_cast<zend_long>(std::reduce(counts.begin(), counts.end())));
  zval* byOpcode = zend_hash_str_find(Z_ARR_P(stats), key, std::strlen(key));
  for (int opcode = 0; opcode <= ZEND_VM_LAST_OPCODE; ++opcode) {
    if (counts[opcode] != 0)
      add_assoc_long(byOpcode, zend_get_opcode_name(opcode),
                     static_cast<zend_long>(counts[opcode]));
  }
}

void addStats(zval* status) {
  constexpr const char* kReasons[] = {"type",    "miss",      "unreached",  "hoisted",
                                      "planned", "interrupt", "stack_full", "stress"};
  const jit::Counters& counters = jit::instance.counters;
  zval* stats = addArray(status, "stats");
  addOplineCounts(stats, "native", counters.oplines.native);
  addOplineCounts(stats, "interpret_one", counters.oplines.interpreted);
  addOplineCounts(stats, "interpreter", counters.oplines.interpreter);
  zval* exits = addArray(stats, "exits");
  for (size_t reason = 0; reason < std::size(kReasons); ++reason) {
    add_assoc_long(exits, kReasons[reason], static_cast<zend_long>(counters.exitsByReason[reason]));
  }
}

void addSavedProfile(zval* status) {
  const jit::LoadedProfileStatus& loaded = jit::loadedProfileStatus();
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

ZEND_FUNCTION(status) {
  ZEND_PARSE_PARAMETERS_NONE();
  using jit::Store;
  array_init(return_value);
  add_assoc_bool(return_value, "enabled", jit::instance.enabled);
  jit::instance.enabled ? add_assoc_null(return_value, "reason")
                        : add_assoc_string(return_value, "reason", reasonForBeingOff.c_str());
  zval* translations = addArray(return_value, "translations");
  for (int kind = 0; kind < 3; ++kind) {
    add_assoc_long(translations, jit::nameOf(static_cast<jit::TranslationKind>(kind)),
                   total([&](Store& store) { return store.totals.translations[kind].load(); }));
  }
  add_assoc_long(return_value, "failed_translations",
                 total([](Store& store) { return store.totals.failures.load(); }));
  add_assoc_long(return_value, "inlined_calls",
                 total([](Store& store) { return store.totals.inlinedCalls.load(); }));
  add_assoc_long(return_value, "code_bytes",
                 total([](Store& store) { return store.cache->codeBytes(); }));
  add_assoc_long(return_value, "metadata_bytes",
                 total([](Store& store) { return store.cache->metadataBytes(); }));
  add_assoc_bool(return_value, "cache_full",
                 total([](Store& store) {
                   return store.cache->isFull() || store.cache->records.isExhausted() ? 1 : 0;
                 }) != 0);
  add_assoc_long(return_value, "restarts", total([](Store& store) { return store.epoch.load(); }));
  add_assoc_double(return_value, "compile_seconds",
                   1e-9 * static_cast<double>(total([](Store& store) {
                     return store.totals.compileNanoseconds.load();
                   })));
  zval* phases = addArray(return_value, "phase_seconds");
  for (const auto& [name, nanoseconds] : insight::phaseTotals())
    add_assoc_double_ex(phases, name.data(), name.size(), 1e-9 * static_cast<double>(nanoseconds));
  add_assoc_long(return_value, "entries", static_cast<zend_long>(jit::entryCount()));
  add_assoc_long(return_value, "exits", static_cast<zend_long>(jit::instance.counters.exits));
  addRetranslation(return_value);
  addSavedProfile(return_value);
  if (jit::instance.settings.stats) addStats(return_value);
}

ZEND_FUNCTION(save_profile) {
  char* path = nullptr;
  size_t length = 0;
  if (zend_parse_parameters(ZEND_NUM_ARGS(), "p", &path, &length) != SUCCESS) RETURN_THROWS();
  // Static, because memory_limit would skip a local's destructor.
  static std::string refusal;
  if (!jit::instance.enabled) {
    refusal = "Tusk is off, as " + reasonForBeingOff;
  } else if (php_check_open_basedir_ex(path, 0) != 0) {
    refusal = "open_basedir does not allow it";
  } else {
    try {
      jit::saveProfile(path);
      RETURN_NULL();
    } catch (const std::runtime_error& error) {
      refusal = error.what();
    }
  }
  zend_throw_exception_ex(spl_ce_RuntimeException, 0, "Tusk cannot save a profile to %s: %s", path,
                          refusal.c_str());
}

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(kSaveProfileSignature, 0, 1, IS_VOID, 0)
ZEND_ARG_TYPE_INFO(0, path, IS_STRING, 0)
ZEND_END_ARG_INFO()

ZEND_FUNCTION(dump) {
  ZEND_PARSE_PARAMETERS_NONE();
  // Static, because memory_limit would skip a local's destructor.
  static std::string text;
  text = dump::toJson(
      insight::takeSnapshot(jit::instance.enabled && jit::keepsOpcacheFromRestarting()));
  RETVAL_STRINGL(text.data(), text.size());
  std::string{}.swap(text);
}

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(kDumpSignature, 0, 0, IS_STRING, 0)
ZEND_END_ARG_INFO()

ZEND_BEGIN_ARG_WITH_RETURN_TYPE_INFO_EX(kStatusSignature, 0, 0, IS_ARRAY, 0)
ZEND_END_ARG_INFO()

}  // namespace

// clang-format off
const zend_function_entry kFunctions[] = {
    ZEND_NS_FE("Tusk", status, kStatusSignature)
    ZEND_NS_FE("Tusk", dump, kDumpSignature)
    ZEND_NS_FE("Tusk", save_profile, kSaveProfileSignature)
    ZEND_FE_END};
// clang-format on

}  // namespace tusk::extension
