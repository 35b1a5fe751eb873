#pragma once

#include <string>

// One build runs on every patch release of its PHP, so it asks the running one for what differs.
namespace tusk::zend {

std::string runningVersion();

// Late releases of 8.2 and 8.4 let an allocation pass memory_limit, and raise the error at an
// interrupt. Returns whether there was one.
bool raiseDelayedMemoryError();

}  // namespace tusk::zend
