#pragma once

#include <cstdint>

namespace tusk::cache {

// Tells whether any process may still be running the code of an earlier epoch. These are file
// locks, so they end with a process that is killed.
class EpochLocks {
 public:
  // Before any worker is forked. Throws std::system_error.
  void open();

  void hold(uint32_t epoch) const;
  void release() const;
  // By another process.
  bool isAnyHeldBefore(uint32_t epoch) const;

 private:
  int descriptor_ = -1;
};

}  // namespace tusk::cache
