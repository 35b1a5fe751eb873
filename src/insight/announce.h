#pragma once

#include <cstdint>
#include <span>

#include "profile/viewer.h"
#include "symbols/symbols.h"

// Tells perf and gdb the names of translations, as tusk.symbols asks.
namespace tusk::insight {

void startAnnouncing(symbols::Tools tools, std::span<const uint8_t> stubs);
bool isAnnouncing();
// Each process has to tell for itself, also of the code that other workers have compiled. Its
// scripts can read what it has told.
void announceNewCode(profile::Viewer viewer, bool withShared);

}  // namespace tusk::insight
