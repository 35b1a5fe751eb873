#pragma once

#include <string>

// Which extension a hook belongs to, for telling the user.
namespace tusk::extension {

// These two return "NAME DEED; REMEDY".
std::string blameOwnerOf(const void* address, std::string_view deed);
// For a hook that the engine keeps to itself, such as an observer: all that could have set it.
std::string blameCallersOf(std::string_view function, std::string_view deed);

}  // namespace tusk::extension
