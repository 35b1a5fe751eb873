#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/json.h"
#include "cli/php.h"
#include "cli/process.h"

// What `tusk check` and `tusk bisect` share.
namespace tusk::cli {

// The first thing in which two runs differ.
struct Difference {
  std::string describe() const;
  Json toJson() const;

  std::string place;  // "line 3 of standard output", say.
  std::string interpreter;
  std::string tusk;
};

std::optional<Difference> compare(const Outcome& interpreter, const Outcome& tusk);
// Throws if two runs of the interpreter disagree, since no comparison means anything then.
void requireRepeatable(const Outcome& first, const Outcome& second);
// How long a run under Tusk may take before it counts as endless.
double secondsAllowedAfter(const Outcome& interpreter);

// Settings under which even a short run is compiled.
inline const IniLines kEagerSettings{"tusk.threshold=2", "tusk.optimize_threshold=10"};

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
};

}  // namespace tusk::cli
