#pragma once

#include "cli/site/replay.h"

// What `tusk check --requests` prints at its end.
namespace tusk::cli::site {

void printSummary(const Replay& replay, const Replay::Result& result);
Json summaryJson(const Replay& replay, const Replay::Result& result);

}  // namespace tusk::cli::site
