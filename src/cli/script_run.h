#pragma once

#include "cli/subject.h"

namespace tusk::cli {

dump::Dump readDump(const std::string& path);

// Runs the script and its forked children to their end, to Ctrl-C, or for so many seconds unless 0.
Inspection runScript(const Program& program, int seconds);

}  // namespace tusk::cli
