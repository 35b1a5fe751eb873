#pragma once

#include "dump/dump.h"

namespace tusk::insight {

// All that the databases hold, with names in place of pointers. Other workers may go on meanwhile.
// What is shared may be read only by a request that keeps opcache from restarting.
dump::Dump takeSnapshot(bool withShared);
// Replaces the file at once, so that no reader sees half of it. Sets errno if it fails.
bool saveSnapshot(const std::string& path, bool withShared);

}  // namespace tusk::insight
