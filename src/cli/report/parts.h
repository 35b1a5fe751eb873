#pragma once

#include <set>

#include "cli/findings.h"
#include "cli/inspection.h"

// The parts of the page, as HTML. Each has a file.
namespace tusk::cli::report {

std::string findingListOf(const dump::Dump& dump, const std::vector<Finding>& findings);
// It links to the functions that have a section.
std::string flameGraphOf(const dump::Dump& dump, const std::set<uint32_t>& sections);
// A function's lines with their times. It has an anchor for each of these findings that is its own.
std::string sourceTableOf(const dump::Dump& dump, uint32_t function,
                          const std::vector<Finding>& findings);
// A function's remarks, calls and regions. Empty if it has none.
std::string compilersViewOf(const dump::Dump& dump, const FunctionView& view);
// The use of the caches, and the time of the compiler's phases.
std::string compilerTablesOf(const dump::Dump& dump);
// An SVG picture of a region's blocks, in the order of their code.
std::string graphOf(const dump::Dump& dump, const dump::Translation& translation);
// A row for each line of source: its oplines, IR and machine code.
std::string listingOf(const dump::Dump& dump, const dump::Translation& translation);

}  // namespace tusk::cli::report
