#pragma once

#include <cstdint>
#include <string>

#include "zend/engine.h"

namespace tusk::zend {

struct OpcacheState {
  bool servesRequest = false;  // It does not while a restart is pending.
  int64_t restarts = 0;
};

// Only during a request. With preloading it takes tens of microseconds.
OpcacheState askOpcache();

// Null if it is not loaded.
zend_module_entry* findOpcache();

// Opcache restarts as a request begins, unless it sees a lock on this byte of its lock file.
inline constexpr off_t kOpcacheUsageByte = 1;
// A path that opens that file anew, or empty.
std::string findOpcacheLockFile();

}  // namespace tusk::zend
