#pragma once

#include "cli/subject.h"

namespace tusk::cli::report {

// One HTML page that has no script and loads nothing.
std::string pageOf(const Inspection& inspection, const std::string& title);

}  // namespace tusk::cli::report
