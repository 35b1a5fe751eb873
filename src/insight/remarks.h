#pragma once

#include "dump/dump.h"
#include "insight/database.h"
#include "profile/viewer.h"

namespace tusk::insight {

// What a function's profile and events say about its speed, in the order of its lines.
std::vector<dump::Remark> remarksOn(const FunctionRecord& record,
                                    std::span<const Event* const> events, profile::Viewer& viewer);

}  // namespace tusk::insight
