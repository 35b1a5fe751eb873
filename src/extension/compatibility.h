#pragma once

#include <string>

#include "jit/settings.h"

// Each of these returns why Tusk cannot work and what to do about it, or nothing.
namespace tusk::extension {

// For the whole process, once all extensions have started.
std::string findUnsupportedSetup();
std::string findLackOfAddresses(const jit::Settings& settings);

// Once Tusk has started. PHP's own JIT could otherwise be switched on later, and crash on Tusk's
// patches.
void keepOwnJitOff();

// A pool's own settings can bring this about too.
std::string findProtectedMemory();

}  // namespace tusk::extension
