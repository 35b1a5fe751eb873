#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "cli/command.h"
#include "cli/files.h"
#include "cli/php.h"
#include "cli/process.h"

namespace tusk::cli {
namespace {

namespace fs = std::filesystem;

// Where a build or an installation has a folder for each PHP, each PHP takes its own.
std::string loadingLine(const PhpBuild& build) {
  const fs::path extension = build.findExtension();
  const std::string folders = extension.parent_path().parent_path();
  if (extension.parent_path().filename() != build.name())
    return iniLine("zend_extension", extension);
  return fmt::format(R"({} PHP_MAJOR_VERSION "." PHP_MINOR_VERSION "{}/tusk.so")",
                     iniLine("zend_extension", folders + "/"), build.isThreadSafe ? "-zts" : "");
}

fs::path cacheDirectory() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return cache;
  if (home != nullptr && *home == '/') return fs::path{home} / ".cache";
  throw std::runtime_error{"neither XDG_CACHE_HOME nor HOME is set"};
}

// Through one more directory of ini files. Nothing is left to remove it, so it is in the cache.
void passOnToChildren(const Php& php, const IniLines& settings) {
  IniLines lines{"tusk.enable=1", "opcache.jit=disable"};
  if (!php.build().loadsTusk) lines.push_back(loadingLine(php.build()));
  // A second process would overwrite the dump.
  std::ranges::copy_if(settings, std::back_inserter(lines), [](const std::string& line) {
    return line.starts_with("tusk.") && !line.starts_with("tusk.inspect_file");
  });
  // As PHP does with the value of a -d.
  for (std::string& line : lines) {
    const size_t value = line.find('=') + 1;
    if (value != 0 && line[value] != '"' && line[value] != '\'' && std::isalnum(line[value]) == 0)
      line = fmt::format("{}\"{}\"", line.substr(0, value), line.substr(value));
  }
  const std::string text = fmt::format("{}\n", fmt::join(lines, "\n"));
  const fs::path directory =
      cacheDirectory() / "tusk" / "run" / fmt::format("{:x}", std::hash<std::string>{}(text));
  fs::create_directories(directory);
  writeFile(directory / "tusk.ini", text);
  for (const auto& [name, value] : environmentScanning(directory))
    setenv(name.c_str(), value.c_str(), 1);
}

}  // namespace

void addRun(Command& tusk) {
  Command& command = tusk.subcommand("run", "Run a script under Tusk");
  const auto program = std::make_shared<Program>();
  program->php.addOptionsTo(command);
  command.operand("SCRIPT", program->script, "The PHP program");
  command.remainder("ARGS", program->arguments, "Its arguments");
  command.endOptionsAtFirstWord();
  command.onRun([program]() -> int {
    const Php php{program->php};
    std::vector<std::string> words =
        php.command(php.withTusk(), {}, program->script, program->arguments);
    try {
      passOnToChildren(php, program->php.settings);
      // PHP must not be told twice to load Tusk, and may ignore the directory.
      const Php scanning{program->php};
      words = scanning.command(scanning.withTusk(), {}, program->script, program->arguments);
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "tusk: the script's own PHP processes run without Tusk: {}\n",
                 error.what());
    }
    // PHP takes this process's place, and with it its input, signals and exit status.
    replaceProcess(words);
  });
}

}  // namespace tusk::cli
