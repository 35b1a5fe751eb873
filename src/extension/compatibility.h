#pragma once

#include <string>

namespace tusk::extension {

// Each returns the cause and the remedy if Tusk must stay off, and else nothing.

// What can be told when the extension starts.
std::string findUnsupportedSetup();
// What can be told only once all extensions have started.
std::string findConflict();

}  // namespace tusk::extension
