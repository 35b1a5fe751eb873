#pragma once

#include <sys/uio.h>

#include "insight/thread.h"

namespace tusk::insight {

// The sampler's signal may find a frame that is half built or already gone, so no read may fault.
inline bool tryToRead(const void* address, void* copy, size_t size) {
  const iovec to{copy, size};
  const iovec from{const_cast<void*>(address), size};
  return address != nullptr && process_vm_readv(thisThread->timerOwner, &to, 1, &from, 1, 0) ==
                                   static_cast<ssize_t>(size);
}

// All zero if it cannot be read.
template <typename T>
T peek(const T* address) {
  T value{};
  return tryToRead(address, &value, sizeof value) ? value : T{};
}

}  // namespace tusk::insight
