#pragma once

#include "dump/dump.h"

namespace tusk::dump {

// Adds what another process of the same run has compiled and seen. Samples need no adding, since
// the processes of a run count them together.
void addFork(Dump& dump, const Dump& fork);

// Leaves the time that has been sampled since an earlier dump of the same server.
void subtractSamples(Dump& dump, const Dump& earlier);

}  // namespace tusk::dump
