#pragma once

#include <cstdint>
#include <span>

#include "symbols/symbols.h"

// Tells perf and gdb the names of translations, as tusk.symbols asks.
namespace tusk::insight {

void startAnnouncing(symbols::Tools tools, std::span<const uint8_t> stubs);
// Each process has to tell for itself, also of the code that other workers have compiled.
void announceNewCode();

}  // namespace tusk::insight
