#include "extension/metrics.h"

#include <fmt/format.h>

#include "jit/jit.h"

namespace tusk::extension {
namespace {

struct Metric {
  const char* name;
  const char* key;  // In the status, with a dot before the key of an inner array.
  const char* help;
  const char* label = nullptr;  // For the keys of an array.
};

constexpr Metric kMetrics[] = {
    {"enabled", "enabled", "Whether Tusk is on in this pool."},
    {"translations_total", "translations", "Translations that have been made.", "kind"},
    {"failed_translations_total", "failed_translations", "Attempts that the compiler gave up."},
    {"abandoned_translations_total", "abandoned_translations",
     "Translations that were slower than the interpreter."},
    {"inlined_calls_total", "inlined_calls", "Call sites that have been inlined."},
    {"cache_size_bytes", "cache_size", "The value of tusk.cache_size."},
    {"code_bytes", "code_bytes", "Machine code in the cache."},
    {"metadata_bytes", "metadata_bytes", "All else in the cache."},
    {"cache_full", "cache_full", "Whether new code cannot be compiled for lack of room."},
    {"limit_reached", "limits", "Whether a limit has been reached.", "limit"},
    {"restarts_total", "restarts", "Fresh starts after a restart of opcache."},
    {"reclaims_total", "reclaims", "Fresh starts after deployments had filled the cache."},
    {"crashes_total", "crash_count", "Workers that have died in compiled code or the compiler."},
    {"compile_seconds_total", "compile_seconds", "Time spent compiling."},
    {"phase_seconds_total", "phase_seconds", "Time spent in each phase of compiling.", "phase"},
    {"retranslations", "retranslation.translations", "Translations made to pack the hot code."},
    {"saved_profile_functions", "saved_profile.functions", "Functions in tusk.profile."},
    {"saved_profile_used_total", "saved_profile.used", "Entries of tusk.profile that were used."},
};

const zval& find(const zval& array, std::string_view key) {
  const size_t dot = std::min(key.find('.'), key.size());
  const zval& value = *zend_hash_str_find(Z_ARR(array), key.data(), dot);
  return dot == key.size() ? value : find(value, key.substr(dot + 1));
}

std::string numberOf(const zval& value) {
  if (Z_TYPE(value) == IS_DOUBLE) return fmt::format("{}", Z_DVAL(value));
  return std::to_string(zval_get_long(const_cast<zval*>(&value)));
}

std::string headOf(std::string_view name, std::string_view help) {
  return fmt::format("# HELP tusk_{0} {1}\n# TYPE tusk_{0} {2}\n", name, help,
                     name.ends_with("_total") ? "counter" : "gauge");
}

std::string single(std::string_view name, std::string_view help, const std::string& number) {
  return fmt::format("{}tusk_{} {}\n", headOf(name, help), name, number);
}

std::string textOf(const Metric& metric, const zval& value) {
  if (metric.label == nullptr) return single(metric.name, metric.help, numberOf(value));
  std::string text = headOf(metric.name, metric.help);
  zend_string* key = nullptr;
  zval* each = nullptr;
  ZEND_HASH_FOREACH_STR_KEY_VAL(Z_ARR(value), key, each) {
    text += fmt::format("tusk_{}{{{}=\"{}\"}} {}\n", metric.name, metric.label, zend::view(key),
                        numberOf(*each));
  }
  ZEND_HASH_FOREACH_END();
  return text;
}

}  // namespace

std::string metricsOf(const zval& status) {
  std::string text;
  for (const Metric& metric : kMetrics) text += textOf(metric, find(status, metric.key));
  text += headOf("retranslation_phase", "How far the packing of hot code is.");
  text += fmt::format("tusk_retranslation_phase{{phase=\"{}\"}} 1\n",
                      zend::view(Z_STR(find(status, "retranslation.phase"))));
  text += single("saved_profile_ignored", "Whether tusk.profile could not be used.",
                 Z_TYPE(find(status, "saved_profile.error")) == IS_NULL ? "0" : "1");
  // The status has these three for one process, and each scrape may reach another.
  const jit::Store* shared = jit::server.shared;
  text += single("entries_total", "Entries into compiled code, in requests that have ended.",
                 std::to_string(shared != nullptr ? shared->totals.entries.load() : 0));
  text += single("exits_total", "Early exits from compiled code, in requests that have ended.",
                 std::to_string(shared != nullptr ? shared->totals.exits.load() : 0));
  text += single("failed_guards_total", "Those of the exits that a failed guard caused.",
                 std::to_string(shared != nullptr ? shared->totals.failedGuards.load() : 0));
  return text;
}

}  // namespace tusk::extension
