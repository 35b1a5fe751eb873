#pragma once

#include "dump/dump.h"

namespace tusk::insight {

// All that the databases hold, with names in place of pointers. Other workers may go on meanwhile.
dump::Dump takeSnapshot();
// Replaces the file at once, so that no reader sees half of it. Sets errno if it fails.
bool saveSnapshot(const std::string& path);

}  // namespace tusk::insight
