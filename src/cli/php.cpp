#include "cli/php.h"

#include <fmt/format.h>

#include "cli/files.h"
#include "cli/process.h"

namespace tusk::cli {
namespace {

constexpr const char* kFacts = R"(implode("\n", [PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION,
    (int) !(PHP_ZTS || PHP_DEBUG), (int) extension_loaded('tusk'), ini_get('extension_dir') . '/']))";

}  // namespace

std::string iniLine(const std::string& name, const std::string& value) {
  std::string line = name + "=\"";
  for (const char character : value) {
    if (character == '"' || character == '\\' || character == '$') line += '\\';
    line += character;
  }
  return line + '"';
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

std::vector<std::string> PhpChoice::command(const IniLines& defaults,
                                            const IniLines& required) const {
  std::vector<std::string> words{binary};
  for (const IniLines* lines : {&defaults, &settings, &required}) {
    for (const std::string& line : *lines) words.insert(words.end(), {"-d", line});
  }
  return words;
}

std::string findExtension(const std::string& version, const std::string& extensionDirectory) {
  const std::string own = ownDirectory();
  const std::string prefix = own.substr(0, own.rfind('/'));
  for (const std::string& directory :
       {own + "/" + version, prefix + "/lib/tusk/" + version, extensionDirectory}) {
    if (fileExists(directory + "/tusk.so")) return directory + "/tusk.so";
  }
  return {};
}

Php::Php(PhpChoice choice) : choice_{std::move(choice)} {
  const std::vector<std::string> facts = split(evaluate(kFacts, {}), '\n');
  version_ = facts.at(0);
  isPlainBuild_ = facts.at(1) == "1";
  loadsTusk_ = facts.at(2) == "1";
  extensionDirectory_ = facts.at(3).substr(0, facts[3].size() - 1);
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
  const std::string reason = evaluate(R"(extension_loaded('tusk') ? Tusk\status()['reason']
      : 'PHP cannot load tusk.so; `tusk doctor` says why')",
                                      required);
  if (!reason.empty()) throw std::runtime_error{"Tusk is off: " + reason};
}

IniLines Php::withTusk() const {
  IniLines lines{"tusk.enable=1", "opcache.jit=disable"};
  if (loadsTusk_) return lines;
  if (!isPlainBuild_) {
    throw std::runtime_error{fmt::format(
        "{} is a thread-safe or debug build of PHP, which Tusk does not fit", binary())};
  }
  const std::string extension = findExtension(version_, extensionDirectory_);
  if (extension.empty()) {
    throw std::runtime_error{fmt::format(
        "Tusk is not built for PHP {} ({}); build it for that PHP, or choose another with --php",
        version_, binary())};
  }
  lines.push_back(iniLine("zend_extension", extension));
  return lines;
}

IniLines Php::withoutTusk() const { return {"tusk.enable=0", "opcache.jit=disable"}; }

std::vector<std::string> Php::command(const IniLines& defaults, const IniLines& required,
                                      const std::string& script,
                                      const std::vector<std::string>& arguments) const {
  requireReadableFile(script);
  std::vector<std::string> words = choice_.command(defaults, required);
  words.push_back(script);
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

}  // namespace tusk::cli
