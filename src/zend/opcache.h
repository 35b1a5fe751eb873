#pragma once

#include <cstdint>
#include <string>
#include <vector>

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

// Whether opcache.file_cache is set, be opcache on or off.
bool namesFileCache();
// There opcache puts a script of its file cache that does not go into shared memory.
bool isInRequestArena(const void* address);
// For the copy of a script that opcache has handed out: the script as it is stored, and then its
// functions and methods, but not its closures.
std::vector<zend_op_array*> storedFunctionsOf(const zend_op_array& script);

}  // namespace tusk::zend
