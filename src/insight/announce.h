#pragma once

#include "profile/viewer.h"

// Tells perf and gdb the names of translations, as tusk.symbols asks.
namespace tusk::insight {

bool isAnnouncing();
// Tells gdb of the routines that a cache's translations share.
void announceStubs(const cache::CodeCache& cache);
// Each process has to tell for itself, also of the code that other workers have compiled. Its
// scripts can read what it has told.
void announceNewCode(profile::Viewer viewer, bool withShared);

}  // namespace tusk::insight
