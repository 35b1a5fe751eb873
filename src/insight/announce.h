#pragma once

#include <cstdint>
#include <span>

#include "symbols/symbols.h"
#include "zend/engine.h"

// Tells perf and gdb the names of translations, as tusk.symbols asks.
namespace tusk::insight {

void startAnnouncing(symbols::Tools tools, std::span<const uint8_t> stubs);
bool isAnnouncing();
std::string symbolOf(const zend_op_array& code);
// Each process has to tell for itself, also of the code that other workers have compiled.
void announceNewCode();

}  // namespace tusk::insight
