#include "cli/php.h"

#include <fmt/format.h>

#include "cli/files.h"
#include "cli/process.h"

namespace tusk::cli {
namespace {

// Warnings from PHP's start may come before the facts, so a NUL sets these apart.
constexpr const char* kProbe = R"(echo "\0", implode("\0", [
    PHP_MAJOR_VERSION . '.' . PHP_MINOR_VERSION, ini_get('extension_dir'), (int) !(PHP_ZTS || PHP_DEBUG),
    (int) extension_loaded('tusk'), (int) (ini_get('opcache.jit_buffer_size') !== false)]), "\0";)";
constexpr size_t kFacts = 5;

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

Php::Php(PhpChoice choice) : choice_{std::move(choice)} {
  std::vector<std::string> probe = commandWith({}, {});
  probe.insert(probe.end(), {"-r", kProbe});
  const Outcome outcome = capture({probe});
  const std::vector<std::string> facts = split(outcome.output, '\0');
  if (facts.size() <= kFacts) {
    throw std::runtime_error{fmt::format("{} is not a working PHP command-line binary ({})",
                                         binary(), outcome.describeEnd())};
  }
  version_ = facts[1];
  extensionDirectory_ = facts[2];
  isPlainBuild_ = facts[3] == "1";
  loadsTusk_ = facts[4] == "1";
  hasJit_ = facts[5] == "1";
}

std::string Php::findExtension() const {
  if (!isPlainBuild_) {
    throw std::runtime_error{fmt::format(
        "{} is a thread-safe or debug build of PHP, which Tusk does not fit", binary())};
  }
  const std::string own = ownDirectory();
  const std::string prefix = own.substr(0, own.rfind('/'));
  for (const std::string& directory :
       {own + "/" + version_, prefix + "/lib/tusk/" + version_, extensionDirectory_}) {
    if (fileExists(directory + "/tusk.so")) return directory + "/tusk.so";
  }
  throw std::runtime_error{fmt::format(
      "Tusk is not built for PHP {} ({}); build it for that PHP, or choose another with --php",
      version_, binary())};
}

IniLines Php::withTusk() const {
  IniLines lines{"tusk.enable=1", "opcache.jit=disable"};
  if (!loadsTusk_) lines.push_back(iniLine("zend_extension", findExtension()));
  return lines;
}

IniLines Php::withoutTusk() const { return {"tusk.enable=0", "opcache.jit=disable"}; }

std::vector<std::string> Php::commandWith(const IniLines& defaults,
                                          const IniLines& required) const {
  std::vector<std::string> words{binary()};
  for (const IniLines* lines : {&defaults, &choice_.settings, &required}) {
    for (const std::string& line : *lines) words.insert(words.end(), {"-d", line});
  }
  return words;
}

std::vector<std::string> Php::command(const IniLines& defaults, const IniLines& required,
                                      const std::string& script,
                                      const std::vector<std::string>& arguments) const {
  requireReadableFile(script);
  std::vector<std::string> words = commandWith(defaults, required);
  words.push_back(script);
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

}  // namespace tusk::cli
