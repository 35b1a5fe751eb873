#pragma once

#include <string_view>

#include "saved_profile/model.h"

namespace tusk::saved_profile {

inline constexpr std::string_view kMagic = "tusk-profile";
inline constexpr uint32_t kFormatVersion = 1;
// In the order of Target::Kind.
inline constexpr std::string_view kTargetKinds[] = {"class", "function", "method", "code", "none"};

// A name in a profile has only these, so that it is one word and is harmless on a terminal.
constexpr bool isNameCharacter(char character) {
  return static_cast<unsigned char>(character) > ' ' && character != '\x7f';
}

// Throws Error, with the number of the line at fault.
Profile parse(std::string_view text);
std::string print(const Profile& profile);

}  // namespace tusk::saved_profile
