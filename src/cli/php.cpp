#include "cli/php.h"

#include <fmt/format.h>

#include <filesystem>

#include "cli/files.h"
#include "cli/process.h"
#include "cli/text.h"

namespace tusk::cli {
namespace {

constexpr const char* kFacts = R"(implode("\n", [PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION,
    (int) PHP_ZTS, (int) PHP_DEBUG, (int) extension_loaded('tusk'),
    ini_get('extension_dir') . '/']))";

}  // namespace

std::string iniLine(const std::string& name, const std::string& value) {
  std::string line = name + "=\"";
  for (const char character : value) {
    if (character == '"' || character == '\\' || character == '$') line += '\\';
    line += character;
  }
  return line + '"';
}

std::optional<std::string> valueIn(const IniLines& lines, const std::string& name) {
  std::optional<std::string> value;
  for (const std::string& line : lines) {
    if (line.starts_with(name + "=")) value = line.substr(name.size() + 1);
  }
  const bool isQuoted = value && value->size() > 1 && value->front() == value->back() &&
                        (value->front() == '"' || value->front() == '\'');
  return isQuoted ? value->substr(1, value->size() - 2) : value;
}

std::map<std::string, std::string> environmentScanning(const std::string& directory) {
  const char* scanned = std::getenv("PHP_INI_SCAN_DIR");
  // An empty entry stands for PHP's own directory, and an empty list for none.
  const std::string others = scanned == nullptr ? ":"
                             : *scanned == 0    ? ""
                                                : scanned + std::string{":"};
  return {{"PHP_INI_SCAN_DIR", others + directory}};
}

void PhpChoice::addOptionsTo(Command& command) {
  command.option("--php", binary, "The PHP to use");
  command.option("-d", settings, "Set a php.ini setting, as NAME=VALUE");
}

void Program::addOptionsTo(Command& command) {
  php.addOptionsTo(command);
  command.operand("SCRIPT", script, "The PHP program");
  command.remainder("ARGS", arguments, "Its arguments; put -- before them if any is an option");
}

std::vector<std::string> Program::inputs() const {
  std::vector<std::string> paths{script, "/dev/stdin"};
  // The file of an option follows its "=".
  for (const std::string& word : arguments)
    paths.push_back(word.starts_with('-') ? word.substr(word.find('=') + 1) : word);
  return paths;
}

std::vector<std::string> PhpChoice::command(const IniLines& defaults,
                                            const IniLines& required) const {
  std::vector<std::string> words{binary};
  for (const IniLines* lines : {&defaults, &settings, &required}) {
    for (const std::string& line : *lines) words.insert(words.end(), {"-d", line});
  }
  return words;
}

std::string PhpBuild::findExtension() const {
  const std::string own = ownDirectory();
  const std::string prefix = own.substr(0, own.rfind('/'));
  for (const std::string& directory :
       {own + "/" + name(), prefix + "/lib/tusk/" + name(), extensionDirectory}) {
    if (fileExists(directory + "/tusk.so")) return directory + "/tusk.so";
  }
  return {};
}

IniLines PhpBuild::withTusk() const {
  IniLines lines{"tusk.enable=1", "opcache.jit=disable"};
  if (loadsTusk) return lines;
  if (isDebug) {
    throw std::runtime_error{
        fmt::format("{} is a debug build of PHP, which Tusk does not fit", binary)};
  }
  const std::string extension = findExtension();
  if (extension.empty()) {
    throw std::runtime_error{fmt::format(
        "Tusk is not built for PHP {} ({}); build it for that PHP, or choose another with --php",
        name(), binary)};
  }
  lines.push_back(iniLine("zend_extension", extension));
  return lines;
}

Php::Php(PhpChoice choice) : choice_{std::move(choice)} {
  const std::vector<std::string> facts = split(evaluate(kFacts, {}), '\n');
  build_ = {.binary = choice_.binary,
            .version = facts.at(0),
            .extensionDirectory = facts.at(4).substr(0, facts.at(4).size() - 1),
            .isThreadSafe = facts.at(1) == "1",
            .isDebug = facts.at(2) == "1",
            .loadsTusk = facts.at(3) == "1"};
}

std::string Php::evaluate(const std::string& expression, const IniLines& required) const {
  std::vector<std::string> words = choice_.command({}, required);
  // Warnings from PHP's start may come first, so NULs set the answer apart.
  words.insert(words.end(), {"-r", fmt::format(R"(echo "\0", {}, "\0";)", expression)});
  const Outcome outcome = capture({words});
  const std::vector<std::string> parts = split(outcome.output, '\0');
  if (parts.size() < 2) {
    throw std::runtime_error{fmt::format("{} is not a working PHP command-line binary ({})",
                                         binary(), outcome.describeEnd())};
  }
  return parts[1];
}

void Php::requireTusk(const IniLines& required) const {
  IniLines lines = required;
  lines.insert(lines.end(), {"opcache.restrict_api=", "disable_functions="});
  const std::string reason = evaluate(R"(extension_loaded('tusk') ? Tusk\status()['reason']
      : 'PHP cannot load tusk.so; `tusk doctor` says why')",
                                      lines);
  if (!reason.empty()) throw std::runtime_error{"Tusk is off: " + reason};
}

IniLines Php::steadyPacing() const {
  const bool isAuto = evaluate("strtolower(get_cfg_var('tusk.threshold') ?: 'auto')", {}) == "auto";
  return isAuto ? IniLines{"tusk.threshold=100"} : IniLines{};
}

std::string Php::findFpm() const {
  const std::string prefix = evaluate("PHP_PREFIX", {});
  for (const std::string& name : {"php-fpm" + version(), std::string{"php-fpm"}}) {
    if (fileExists(prefix + "/sbin/" + name)) return prefix + "/sbin/" + name;
  }
  return "";
}

std::string Php::findCgi() const {
  std::filesystem::path path = evaluate("PHP_BINARY", {});
  const std::string name = replaceAll(path.filename().string(), "php", "php-cgi");
  return name != path.filename() && fileExists(path.replace_filename(name)) ? path : "";
}

std::vector<std::string> Php::command(const IniLines& defaults, const IniLines& required,
                                      const std::string& script,
                                      const std::vector<std::string>& arguments) const {
  requireReadableFile(script);
  for (const char* output : {"tusk.inspect_file", "tusk.log"}) {
    if (const auto path = valueIn(choice_.settings, output))
      requireNoInputAt(*path, Program{choice_, script, arguments}.inputs());
  }
  std::vector<std::string> words = choice_.command(defaults, required);
  words.push_back(script);
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

}  // namespace tusk::cli
