#pragma once

#include <string>

#include "dump/dump.h"

namespace tusk::cli::report {

// One HTML page that has no script and loads nothing.
std::string pageOf(const dump::Dump& dump, const std::string& title);

// An SVG picture of a region's blocks, in the order of their code.
std::string graphOf(const dump::Dump& dump, const dump::Translation& translation);
// A table with a row for each line of source: its oplines, IR and machine code.
std::string listingOf(const dump::Dump& dump, const dump::Translation& translation);

// Every name and piece of source goes through this.
std::string escaped(std::string_view text);

}  // namespace tusk::cli::report
