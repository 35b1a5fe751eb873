#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"

namespace tusk::cli {

// Lines of php.ini, each NAME=VALUE.
using IniLines = std::vector<std::string>;

// A line that gives the setting exactly this value, whatever characters it has.
std::string iniLine(const std::string& name, const std::string& value);

// The value that the last of the lines for that setting gives it, without its quotes.
std::optional<std::string> valueIn(const IniLines& lines, const std::string& name);

// The environment in which every PHP also reads the ini files of this directory, after its own.
std::map<std::string, std::string> environmentScanning(const std::string& directory);

inline const IniLines kWithoutTusk{"tusk.enable=0", "opcache.jit=disable"};

// What decides how a PHP binary gets Tusk.
struct PhpBuild {
  // As in "8.4" or "8.4-zts", which is also the folder of its tusk.so.
  std::string name() const { return isThreadSafe ? version + "-zts" : version; }
  // The tusk.so for it; empty if there is none.
  std::string findExtension() const;
  // Throws if there is no tusk.so for it.
  IniLines withTusk() const;

  std::string binary;
  std::string version;  // "8.2", say.
  std::string extensionDirectory;
  bool isThreadSafe = false;
  bool isDebug = false;
  bool loadsTusk = false;
};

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
  const std::string& version() const { return build_.version; }
  const PhpBuild& build() const { return build_; }

  // What a PHP expression gives as a string, with these settings after the user's.
  std::string evaluate(const std::string& expression, const IniLines& required) const;
  // Throws, with the cause, unless Tusk is on with these settings.
  void requireTusk(const IniLines& required) const;
  IniLines withTusk() const { return build_.withTusk(); }
  // A threshold in place of `auto`, which goes by CPU time and so compiles other code in each run.
  IniLines steadyPacing() const;
  // The FPM that was installed with it, such as /usr/sbin/php-fpm8.2; empty if there is none.
  std::string findFpm() const;
  // The same for php-cgi.
  std::string findCgi() const;
  // The command that runs a script, which must exist, and must not be where Tusk is to write.
  std::vector<std::string> command(const IniLines& defaults, const IniLines& required,
                                   const std::string& script,
                                   const std::vector<std::string>& arguments) const;

 private:
  PhpChoice choice_;
  PhpBuild build_;
};

// A script to run, as several commands take it.
struct Program {
  void addOptionsTo(Command& command);
  // The files that it is known to read, or may.
  std::vector<std::string> inputs() const;

  PhpChoice php;
  std::string script;
  std::vector<std::string> arguments;
};

}  // namespace tusk::cli
