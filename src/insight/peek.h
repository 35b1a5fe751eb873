#pragma once

#include <sys/uio.h>

#include "insight/thread.h"

namespace tusk::insight {

// Asking the system takes longer than all else in a sample, and most reads come back to few pages.
inline bool isReadablePage(uintptr_t page) {
  uintptr_t& known = thisThread->readablePages[page % thisThread->readablePages.size()];
  if (known == page) return page != 0;
  char byte = 0;
  const iovec to{&byte, 1};
  const iovec from{reinterpret_cast<void*>(page * cache::kSmallestPageSize), 1};
  if (process_vm_readv(thisThread->timerOwner, &to, 1, &from, 1, 0) != 1) return false;
  known = page;
  return true;
}

// The sampler's signal may find a frame that is half built or already gone, so no read may fault.
// The size must not be more than a page's.
// What it reads may have been freed, which is no error here.
[[gnu::no_sanitize("address", "thread")]] inline bool tryToRead(const void* address, void* copy,
                                                                size_t size) {
  const auto start = reinterpret_cast<uintptr_t>(address);
  if (!isReadablePage(start / cache::kSmallestPageSize) ||
      !isReadablePage((start + size - 1) / cache::kSmallestPageSize))
    return false;
  const auto* bytes = static_cast<const volatile char*>(address);
  for (size_t index = 0; index < size; ++index) static_cast<char*>(copy)[index] = bytes[index];
  return true;
}

// All zero if it cannot be read.
template <typename T>
T peek(const T* address) {
  T value{};
  return tryToRead(address, &value, sizeof value) ? value : T{};
}

}  // namespace tusk::insight
