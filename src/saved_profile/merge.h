#pragma once

#include "saved_profile/model.h"

namespace tusk::saved_profile {

// Throws Error, since the oplines of one PHP version are not those of another.
void requirePhpVersion(const Profile& profile, std::string_view version);

// Counts add up, and types and targets are united.
void merge(Function& into, const Function& other);
// Throws Error if the two are of different PHP versions.
void merge(Profile& into, const Profile& other);

}  // namespace tusk::saved_profile
