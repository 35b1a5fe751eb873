#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace tusk::cli {

// Lines of php.ini, each NAME=VALUE.
using IniLines = std::vector<std::string>;

// A line that gives the setting exactly this value, whatever characters it has.
std::string iniLine(const std::string& name, const std::string& value);

// The tusk.so for a PHP of this version ("8.2", say); empty if there is none.
std::string findExtension(const std::string& version, const std::string& extensionDirectory);

// The options by which the user chooses a PHP and its settings.
struct PhpChoice {
  void addOptionsTo(Command& command);
  // The binary and its -d options. The user's settings override `defaults`, but not `required`.
  std::vector<std::string> command(const IniLines& defaults, const IniLines& required) const;

  std::string binary = "php";
  IniLines settings;
};

// A PHP command-line binary, with the user's configuration.
class Php {
 public:
  // Runs it once, to learn about it.
  explicit Php(PhpChoice choice);

  const std::string& binary() const { return choice_.binary; }
  const std::string& version() const { return version_; }  // "8.2", say.

  // What a PHP expression gives as a string, with these settings after the user's.
  std::string evaluate(const std::string& expression, const IniLines& required) const;
  // Throws, with the cause, unless Tusk is on with these settings.
  void requireTusk(const IniLines& required) const;
  // Throws if there is no tusk.so for this PHP.
  IniLines withTusk() const;
  IniLines withoutTusk() const;
  // The command that runs a script, which must exist.
  std::vector<std::string> command(const IniLines& defaults, const IniLines& required,
                                   const std::string& script,
                                   const std::vector<std::string>& arguments) const;

 private:
  PhpChoice choice_;
  std::string version_;
  std::string extensionDirectory_;
  bool isPlainBuild_ = false;
  bool loadsTusk_ = false;
};

// A script to run, as several commands take it.
struct Program {
  void addOptionsTo(Command& command);

  PhpChoice php;
  std::string script;
  std::vector<std::string> arguments;
};

}  // namespace tusk::cli
