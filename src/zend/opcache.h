#pragma once

#include <cstdint>

namespace tusk::zend {

struct OpcacheState {
  bool servesRequest = false;  // It does not while a restart is pending.
  int64_t restarts = 0;
};

// Only during a request. With preloading it takes tens of microseconds.
OpcacheState askOpcache();

}  // namespace tusk::zend
