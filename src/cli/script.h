#pragma once

#include <string>

namespace tusk::cli {

// PHP prints any other file and succeeds, which would pass for a program with nothing to compile.
void requirePhpScript(const std::string& path);

}  // namespace tusk::cli
