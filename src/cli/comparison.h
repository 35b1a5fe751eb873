#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/json.h"
#include "cli/php.h"
#include "cli/process.h"

// What `tusk check` and `tusk bisect` share.
namespace tusk::cli {

struct ComparisonOptions {
  void addOptionsTo(Command& command);
  // How long Tusk may take for what the interpreter does in this time, before it counts as endless.
  double secondsAllowedAfter(double interpreterSeconds) const;

  PhpChoice php;
  int timeout = 0;
  bool eager = false;
  bool json = false;
};

// The first thing in which two runs differ.
struct Difference {
  struct Request {
    std::string url;
    size_t number;  // Since the pool's start.
  };

  std::string describe() const;

  std::string place;  // "line 3 of standard output", say.
  std::string interpreter;
  std::string tusk;
  std::optional<Request> request = {};
};

Json toJson(const std::optional<Difference>& difference);
// With the advice to go on with `tusk bisect`.
void printDifference(const Difference& difference);

struct PlaceInText {
  std::string_view text;
  size_t offset;
};

Difference differenceAt(const char* textName, PlaceInText interpreter, PlaceInText tusk);
std::optional<Difference> compare(const Outcome& interpreter, const Outcome& tusk);
// Throws if two runs of the interpreter disagree, since no comparison means anything then.
void requireRepeatable(const Outcome& first, const Outcome& second);

// Settings under which even a short run is compiled.
inline const IniLines kEagerSettings{"tusk.threshold=2", "tusk.optimize_threshold=10"};

// The setting under which no other function is compiled.
std::string compileOnly(const std::vector<std::string>& patterns);

// What tusk.log says of a run.
struct TranslationLog {
  struct Function {
    // As tusk.exclude and tusk.only take it.
    std::string pattern() const;

    std::string name;
    std::string file;
    int line;
  };

  static TranslationLog read(const std::string& path);

  std::vector<Function> functions;  // Those that were profiled or compiled, each once.
  int translations = 0;
  bool hasEntries = false;  // Compiled code has run.
};

}  // namespace tusk::cli
