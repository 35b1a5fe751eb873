#pragma once

#include "dump/dump.h"
#include "profile/viewer.h"

namespace tusk::insight {

// What the viewer may see of the databases, with names in place of pointers. Other workers may go
// on meanwhile. What is shared may be read only by a request that has joined the shared cache.
dump::Dump makeDump(profile::Viewer viewer, bool withShared);

}  // namespace tusk::insight
