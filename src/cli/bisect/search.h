#pragma once

#include "cli/bisect/trials.h"

namespace tusk::cli::bisect {

struct Verdict {
  std::optional<Difference> difference;
  // The fewest that make the difference, and then any others that make one without those.
  std::vector<TranslationLog::Function> functions = {};
  std::vector<std::string> passes = {};  // The fewest that the first functions need for it.
  std::string exclusions = {};           // A value for tusk.exclude.
  // What a whole run with those exclusions still shows.
  std::optional<Difference> remaining = {};
  int runs = 0;
};

// Once there is a difference, it tells of each run on standard error.
Verdict search(Trials& trials);

}  // namespace tusk::cli::bisect
