#pragma once

#include "jit/settings.h"
#include "zend/engine.h"

namespace tusk::extension {

extern const zend_ini_entry_def kIniEntries[];

// Throws std::invalid_argument, with the cause and the remedy, for a setting that makes no sense.
jit::Settings readSettings();

std::string_view iniText(std::string_view name);
bool iniFlag(std::string_view name);

}  // namespace tusk::extension
