#include <fmt/format.h>

#include <algorithm>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/json.h"
#include "cli/php_info.h"
#include "cli/text.h"

namespace tusk::cli {
namespace {

struct DoctorOptions {
  PhpChoice php;
  std::string fpm;
  std::string fpmIni;
  bool json = false;
};

struct Diagnosis {
  bool isActive() const { return reason.empty(); }

  bool isFpm;
  std::string binary;
  std::string version;
  std::string reason = {};
  std::vector<std::string> advice = {};
};

std::string placeForSettings(const PhpInfo& info) {
  const std::string scanned = info.value("Scan this dir for additional .ini files");
  const std::string loaded = info.value("Loaded Configuration File");
  for (const std::string& directory : split(scanned, ':')) {
    if (directory.starts_with('/')) return directory + "/20-tusk.ini";
  }
  return loaded != "(none)" ? loaded : info.value("Configuration File (php.ini) Path") + "/php.ini";
}

// Tusk's own reasons read "CAUSE; REMEDY".
std::pair<std::string, std::string> causeAndRemedy(const PhpInfo& info, const std::string& row) {
  const std::string reason = info.value(row, "Tusk JIT");
  const size_t semicolon = reason.find("; ");
  if (semicolon == std::string::npos) return {reason, "set tusk.enable=1"};
  return {reason.substr(0, semicolon), reason.substr(semicolon + 2)};
}

void adviseOn(const PhpInfo& info, const std::string& row, Diagnosis& diagnosis) {
  const auto [cause, remedy] = causeAndRemedy(info, row);
  if (!cause.empty()) diagnosis.advice.push_back(fmt::format("{}, since {}", remedy, cause));
}

void explainAbsence(const PhpInfo& info, std::vector<std::string> command, Diagnosis& diagnosis) {
  const PhpBuild build = info.build();
  const std::string extension = build.findExtension();
  if (build.isDebug) {
    diagnosis.reason = "this is a debug build of PHP";
    diagnosis.advice = {"use a PHP that was built without --enable-debug"};
  } else if (extension.empty()) {
    diagnosis.reason = "Tusk is not built for PHP " + build.name();
    diagnosis.advice = {"build Tusk for this PHP; it supports 8.2 to 8.5"};
  } else {
    const std::string error = info.loadError();
    const std::string line = iniLine("zend_extension", extension);
    diagnosis.reason = error.empty() ? "PHP does not load Tusk" : "PHP cannot load Tusk: " + error;
    diagnosis.advice = {error.empty()
                            ? fmt::format("add the line {} to {}", line, placeForSettings(info))
                            : "replace the line that loads Tusk with " + line};
    command.insert(command.end(), {"-d", line});
    const PhpInfo loaded{command};
    if (loaded.value("Tusk JIT").empty()) {
      diagnosis.reason = fmt::format("PHP cannot load {} ({})", extension, loaded.loadError());
      diagnosis.advice = {"build Tusk again for this PHP"};
    } else if (loaded.value("Tusk JIT") == "disabled") {
      adviseOn(loaded, "Reason", diagnosis);
    }
  }
}

Diagnosis diagnose(const std::vector<std::string>& command, bool isFpm) {
  const PhpInfo info{command};
  Diagnosis diagnosis{isFpm, command[0], info.value("PHP Version")};
  if (info.value("Tusk JIT").empty()) {
    explainAbsence(info, command, diagnosis);
  } else if (info.value("Tusk JIT") != "enabled") {
    const auto [cause, remedy] = causeAndRemedy(info, "Reason");
    diagnosis.reason = cause;
    diagnosis.advice = {remedy};
  } else {
    adviseOn(info, "Restriction", diagnosis);
  }
  if (isFpm && info.value("opcache.file_cache_only") == "On")
    diagnosis.advice.emplace_back(
        "set opcache.file_cache_only=0, or each request compiles its code anew");
  if (isFpm && info.value("opcache.enable") != "On")
    diagnosis.advice.emplace_back(
        "load and enable opcache, or each request compiles its code anew");
  if (isFpm && !diagnosis.advice.empty()) diagnosis.advice.emplace_back("then restart FPM");
  return diagnosis;
}

void printText(const std::vector<Diagnosis>& diagnoses) {
  for (const Diagnosis& diagnosis : diagnoses) {
    fmt::print("{}: PHP {} ({})\n", diagnosis.isFpm ? "FPM" : "Command line", diagnosis.version,
               diagnosis.binary);
    if (!diagnosis.isActive()) {
      fmt::print("  Tusk is not active: {}.\n", diagnosis.reason);
    } else {
      fmt::print("  Tusk is active{}.\n",
                 diagnosis.isFpm ? " (if its settings have changed, after a restart)" : "");
    }
    for (const std::string& advice : diagnosis.advice) fmt::print("  To do: {}\n", advice);
  }
  if (diagnoses.size() == 1) fmt::print("FPM: none was found; name one with --fpm\n");
}

Json toJson(const Diagnosis& diagnosis) {
  return Json::object({{"binary", diagnosis.binary},
                       {"php", diagnosis.version},
                       {"active", diagnosis.isActive()},
                       {"reason", Json::textOrNull(diagnosis.reason)},
                       {"advice", diagnosis.advice}});
}

int doctor(const DoctorOptions& options) {
  std::vector<Diagnosis> diagnoses{diagnose(options.php.command({}, {}), false)};
  const std::string fpm = options.fpm.empty() ? Php{options.php}.findFpm() : options.fpm;
  if (!fpm.empty()) {
    std::vector<std::string> command = PhpChoice{fpm, options.php.settings}.command({}, {});
    if (!options.fpmIni.empty()) {
      requireReadableFile(options.fpmIni);
      command.insert(command.end(), {"-c", options.fpmIni});
    }
    diagnoses.push_back(diagnose(command, true));
  }
  if (options.json) {
    Json::object({{"cli", toJson(diagnoses.front())},
                  {"fpm", fpm.empty() ? Json() : toJson(diagnoses.back())}})
        .print();
  } else {
    printText(diagnoses);
  }
  return std::ranges::all_of(diagnoses, &Diagnosis::isActive) ? kSuccess : kFinding;
}

}  // namespace

void addDoctor(Command& tusk) {
  Command& command =
      tusk.subcommand("doctor", "Say whether Tusk is active, and if not, what to change");
  const auto options = std::make_shared<DoctorOptions>();
  options->php.addOptionsTo(command);
  command.option("--fpm", options->fpm, "The php-fpm binary, if it is not beside that PHP");
  command.option("--fpm-ini", options->fpmIni, "FPM's php.ini, if FPM is started with -c");
  command.flag("--json", options->json, "Print the result as JSON");
  command.onRun([options] { return doctor(*options); });
}

}  // namespace tusk::cli
