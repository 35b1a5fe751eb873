#pragma once

#include "saved_profile/model.h"

namespace tusk::saved_profile {

// Totals, and a table of the `rows` functions that ran the most oplines while they were profiled.
std::string summarize(const Profile& profile, size_t rows);

}  // namespace tusk::saved_profile
