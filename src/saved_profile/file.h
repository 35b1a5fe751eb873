#pragma once

#include "saved_profile/model.h"

// Both throw Error, whose message leaves the path to the caller.
namespace tusk::saved_profile {

inline constexpr size_t kFileSizeLimit = size_t{64} << 20;

Profile readFile(const std::string& path);
// As files::write() does: readers find either the old file or the whole new one.
void writeFile(const std::string& path, const Profile& profile);

}  // namespace tusk::saved_profile
