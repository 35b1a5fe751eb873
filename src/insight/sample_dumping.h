#pragma once

#include <map>

#include "dump/dump.h"
#include "insight/call_tree.h"
#include "profile/viewer.h"

namespace tusk::insight {

// Adds the sampled stacks of which the viewer may see every frame, and the functions of theirs that
// the dump lacks. Returns the sampled functions by their index in the dump.
std::map<uint32_t, const SampledFunction*> addSamples(dump::Dump& dump, profile::Viewer& viewer);

}  // namespace tusk::insight
