#pragma once

#include <string>

// Which extension a hook belongs to, for telling the user.
namespace tusk::extension {

// Returns "NAME DEED; REMEDY".
std::string blameOwnerOf(const void* address, std::string_view deed);

}  // namespace tusk::extension
