#include "extension/ini.h"

#include <SAPI.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <mutex>
#include <set>

#include "jit/function_pattern.h"
#include "jit/pacing.h"
#include "opt/pipeline.h"

namespace tusk::extension {
namespace {

constexpr size_t kMegabyte = size_t{1} << 20;
constexpr int64_t kTraceLimit = 100'000;
constexpr int64_t kCountLimit = 1'000'000'000;

[[noreturn]] void refuse(std::string_view name, std::string_view remedy) {
  throw std::invalid_argument{
      fmt::format("{}={} makes no sense; set it to {}", name, iniText(name), remedy)};
}

std::string lowercase(std::string_view text) {
  std::string lower{text};
  zend_str_tolower(lower.data(), lower.size());
  return lower;
}

// Returns the text after the number, or nothing if there is no number.
std::optional<std::string_view> parseNumber(std::string_view text, int64_t& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc{} ? std::optional{text.substr(end - text.data())} : std::nullopt;
}

int64_t readNumber(std::string_view name, int64_t least, int64_t most) {
  int64_t number = 0;
  // The ini parser turns "off" into nothing.
  const std::string_view text = iniText(name).empty() ? "0" : iniText(name);
  if (parseNumber(text, number) != "" || number < least || number > most) {
    refuse(name, fmt::format("a whole number from {} to {}", least, most));
  }
  return number;
}

void readThresholds(jit::Settings& settings) {
  const auto read = [](std::string_view name, bool& isAuto, int32_t automatic) {
    isAuto = lowercase(iniText(name)) == "auto";
    return isAuto ? automatic : static_cast<int32_t>(readNumber(name, 1, kCountLimit));
  };
  settings.isServer = std::string_view{sapi_module.name} != "cli";
  settings.threshold = read("tusk.threshold", settings.hasAutoThreshold,
                            settings.isServer ? jit::kServerThreshold : jit::kCommandThreshold);
  settings.optimizeThreshold =
      read("tusk.optimize_threshold", settings.hasAutoOptimizeThreshold, jit::kOptimizeThreshold);
}

zend_string* iniValue(std::string_view name) {
  const zend_ini_entry* entry = iniEntry(name);
  return entry != nullptr && entry->value != nullptr ? entry->value : ZSTR_EMPTY_ALLOC();
}

// The engine makes something of any text, and says whether it had to guess.
std::pair<int64_t, bool> parseSize(std::string_view name) {
  zend_string* complaint = nullptr;
  const int64_t size = zend_ini_parse_quantity(iniValue(name), &complaint);
  if (complaint != nullptr) zend_string_release(complaint);
  return {size, complaint == nullptr};
}

size_t readCacheSize() {
  constexpr std::string_view kName = "tusk.cache_size";
  const auto [size, isSure] = parseSize(kName);
  if (!isSure || std::cmp_less(size, kMegabyte) || std::cmp_greater(size, 512 * kMegabyte))
    refuse(kName, "a size from 1M to 512M");
  return size;
}

// A server changes to each script's directory.
std::string readPath(std::string_view name) {
  std::error_code error;
  const std::string path{iniText(name)};
  const std::string absolute = std::filesystem::absolute(path, error);
  return error ? path : absolute;
}

std::vector<std::string> readPatterns(std::string_view name) {
  std::vector<std::string> items = jit::splitList(iniText(name));
  for (const std::string& item : items) {
    if (jit::FunctionPattern::parse(item)) continue;
    warnAtStartup(
        fmt::format("Tusk ignores \"{}\" in {}: {}", item, name, jit::FunctionPattern::kAdvice));
  }
  return items;
}

// All pools share what Tusk has compiled, so they cannot have settings of their own.
ZEND_INI_MH(keepServersValue) {
  static std::mutex mutex;
  static std::set<std::string> mentioned;
  if (stage == ZEND_INI_STAGE_STARTUP || stage == ZEND_INI_STAGE_DEACTIVATE ||
      (new_value != nullptr && entry->value != nullptr &&
       zend_string_equals(new_value, entry->value)))
    return SUCCESS;
  if (const std::lock_guard guard{mutex}; mentioned.emplace(zend::view(entry->name)).second) {
    php_log_err(fmt::format("Tusk ignores {} for one pool or directory; set it in php.ini",
                            zend::view(entry->name))
                    .c_str());
  }
  return FAILURE;
}

// Bit i of the result says whether the list has choices[i].
uint32_t readChoices(std::string_view name, std::span<const std::string_view> choices) {
  uint32_t chosen = 0;
  for (const std::string& item : jit::splitList(iniText(name))) {
    const auto found = std::ranges::find(choices, lowercase(item));
    if (found == choices.end())
      refuse(name, fmt::format("a list of any of {}", fmt::join(choices, ", ")));
    chosen |= 1U << (found - choices.begin());
  }
  return chosen;
}

void readDisabledPasses(jit::Settings& settings) {
  std::vector<std::string_view> names{std::begin(jit::kTranslatorPasses),
                                      std::end(jit::kTranslatorPasses)};
  names.insert(names.end(), opt::passNames().begin(), opt::passNames().end());
  const uint32_t disabled = readChoices("tusk.disable_passes", names);
  const auto isOn = [&](std::string_view name) {
    return (disabled >> (std::ranges::find(names, name) - names.begin()) & 1) == 0;
  };
  settings.inlining = isOn("inlining");
  settings.peeling = isOn("peeling");
  settings.lazyStores = isOn("lazy-stores");
  settings.knowsLiterals = isOn("literals");
  settings.ownsRoots = isOn("roots");
  settings.ownsAllocation = isOn("allocator");
  settings.intrinsics = isOn("builtins");
  settings.directCallbacks = isOn("callbacks");
  settings.placesArguments = isOn("arguments");
  settings.disabledPasses = disabled >> std::size(jit::kTranslatorPasses);
}

}  // namespace

#define TUSK_SETTING(name, initial) \
  ZEND_INI_ENTRY("tusk." name, initial, ZEND_INI_SYSTEM, keepServersValue)
// clang-format off
const zend_ini_entry_def kIniEntries[] = {
    ZEND_INI_ENTRY("tusk.enable", "1", ZEND_INI_SYSTEM, nullptr)
    TUSK_SETTING("mode", "pgo")
    TUSK_SETTING("threshold", "auto")
    TUSK_SETTING("optimize_threshold", "auto")
    TUSK_SETTING("cache_size", "128M")
    TUSK_SETTING("compile_budget", "50")
    TUSK_SETTING("retranslate_after", "1000")
    TUSK_SETTING("profile", "")
    TUSK_SETTING("max_function_size", "20000")
    TUSK_SETTING("exclude", "")
    TUSK_SETTING("only", "")
    TUSK_SETTING("disable_passes", "")
    TUSK_SETTING("verify", "0")
    TUSK_SETTING("stress_exits", "0")
    TUSK_SETTING("stress_slow_paths", "0")
    TUSK_SETTING("stress_profile", "0")
    TUSK_SETTING("stats", "0")
    TUSK_SETTING("inspect", "0")
    TUSK_SETTING("inspect_file", "")
    TUSK_SETTING("symbols", "")
    TUSK_SETTING("dump", "")
    TUSK_SETTING("log", "")
    TUSK_SETTING("trace", "0")
    {}};
// clang-format on

zend_ini_entry* iniEntry(std::string_view name) {
  return static_cast<zend_ini_entry*>(
      zend_hash_str_find_ptr(EG(ini_directives), name.data(), name.size()));
}

std::string_view iniText(std::string_view name) { return zend::view(iniValue(name)); }

bool iniFlag(std::string_view name) { return zend_ini_parse_bool(iniValue(name)); }

int64_t iniSize(std::string_view name) { return parseSize(name).first; }

bool readFlag(std::string_view name) {
  constexpr std::string_view kWords[] = {"", "on", "yes", "true", "off", "no", "false", "none"};
  int64_t number = 0;
  const std::string text = lowercase(iniText(name));
  if (std::ranges::count(kWords, text) == 0 && parseNumber(text, number) != "")
    refuse(name, "1 or 0");
  return iniFlag(name);
}

bool isOpcacheOn() {
  const std::string_view sapi = sapi_module.name;
  return iniFlag("opcache.enable") &&
         ((sapi != "cli" && sapi != "phpdbg") || iniFlag("opcache.enable_cli"));
}

void warnAtStartup(const std::string& message) {
  const auto displays = std::exchange(PG(display_errors), 0);
  const bool logs = std::exchange(PG(log_errors), true);
  zend_error(E_CORE_WARNING, "%s", message.c_str());
  PG(display_errors) = displays;
  PG(log_errors) = logs;
}

jit::Settings readSettings() {
  jit::Settings settings;
  const std::string mode = lowercase(iniText("tusk.mode"));
  if (mode != "pgo" && mode != "live") refuse("tusk.mode", "pgo or live");
  settings.mode = mode == "pgo" ? jit::Settings::Mode::Pgo : jit::Settings::Mode::Live;
  readThresholds(settings);
  settings.cacheSize = readCacheSize();
  const bool sharesScripts = isOpcacheOn() && !iniFlag("opcache.file_cache_only");
  settings.opcacheSize = sharesScripts ? INI_INT("opcache.memory_consumption") * kMegabyte : 0;
  settings.traceLength = readNumber("tusk.trace", 0, kTraceLimit);
  settings.compileBudget = readNumber("tusk.compile_budget", 0, kCountLimit);
  if (!settings.isServer) settings.compileBudget = 0;
  settings.retranslateAfter = readNumber("tusk.retranslate_after", 0, kCountLimit);
  settings.profile = iniText("tusk.profile");
  settings.maxFunctionSize = readNumber("tusk.max_function_size", 1, kCountLimit);
  settings.exitStressSeed = readNumber("tusk.stress_exits", 0, INT64_MAX);
  settings.slowPathStressSeed = readNumber("tusk.stress_slow_paths", 0, INT64_MAX);
  settings.profileStressSeed = readNumber("tusk.stress_profile", 0, INT64_MAX);
  settings.verify = readFlag("tusk.verify");
  settings.stats = readFlag("tusk.stats");
  settings.inspectFile = readPath("tusk.inspect_file");
  settings.inspect = readFlag("tusk.inspect") || !settings.inspectFile.empty();
  constexpr std::string_view kTools[] = {"perf-map", "jitdump", "gdb"};
  const uint32_t tools = readChoices("tusk.symbols", kTools);
  settings.symbols = {(tools & 1) != 0, (tools & 2) != 0, (tools & 4) != 0};
  constexpr std::string_view kDumps[] = {"ir", "asm"};
  const uint32_t dumps = readChoices("tusk.dump", kDumps);
  settings.dumpIr = (dumps & 1) != 0;
  settings.dumpAsm = (dumps & 2) != 0;
  readDisabledPasses(settings);
  settings.excluded = readPatterns("tusk.exclude");
  settings.only = readPatterns("tusk.only");
  settings.log = readPath("tusk.log");
  return settings;
}

}  // namespace tusk::extension
