#pragma once

#include <string>

#include "zend/engine.h"

// What other extensions have hooked in the engine. Each text is "CAUSE; REMEDY", or empty.
namespace tusk::extension {

// Once all extensions have started: why Tusk cannot work beside them.
std::string findWatcher();
// Why some functions stay in the interpreter, although Tusk is on.
std::string findRestriction();

// When Tusk starts. Compiled code is made for the hooks as they are then.
void noteHooks();
bool haveHooksChanged();
std::string describeChangedHooks();

}  // namespace tusk::extension
