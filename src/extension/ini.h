#pragma once

#include "jit/settings.h"
#include "zend/engine.h"

namespace tusk::extension {

extern const zend_ini_entry_def kIniEntries[];

// Throws std::invalid_argument, with the cause and the remedy, for a setting that makes no sense.
jit::Settings readSettings();
// The same, for one of Tusk's flags.
bool readFlag(std::string_view name);

// Null if no extension has registered it.
zend_ini_entry* iniEntry(std::string_view name);

// These three are for any extension's settings, and read them as the engine does.
std::string_view iniText(std::string_view name);
bool iniFlag(std::string_view name);
int64_t iniSize(std::string_view name);

bool isOpcacheOn();
// In PHP's error log, and never in the program's output.
void warnAtStartup(const std::string& message);

}  // namespace tusk::extension
