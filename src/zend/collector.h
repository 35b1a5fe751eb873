#pragma once

#include <optional>
#include <utility>

#include "zend/threads.h"

// The cycle collector's buffer of roots, without a call. No header declares it, so it is used only
// if a trial finds it and shows that it is as expected. All else goes to the engine: a buffer that
// is due for collection, or so large that a root's place does not fit in its header.
namespace tusk::zend {

// The first members of the collector's globals.
struct RootBuffer {
  static constexpr uint32_t kPlaceLimit = 512 * 1024;
  static constexpr uint32_t kPlaceMask = 0xfffff;
  static constexpr uint32_t kSuspectColour = 0x300000;

  // A free place holds the number of the next, in this form.
  static uintptr_t linkTo(uint32_t place) { return place * sizeof(void*) | 1; }

  uintptr_t* places = nullptr;
  bool isEnabled = false;
  bool isRunning = false;
  bool isProtected = false;  // Then it takes no roots.
  bool isFull = false;
  uint32_t firstFree = 0;  // 0 for none.
  uint32_t end = kPlaceLimit;
  uint32_t threshold = 0;
  uint32_t capacity = 0;
  uint32_t count = 0;
};

inline constinit RootBuffer unknownRoots;
TUSK_THREAD_LOCAL inline RootBuffer* roots = &unknownRoots;

// As PHP starts.
void examineCollector();
// As each request begins.
void findThreadsRoots();
// From the executor's globals, which is the same in each thread. Empty if the trial has failed.
std::optional<ptrdiff_t> rootBufferOffset();

// For a value that may leak. False if only the engine can.
[[gnu::always_inline]] inline bool tryToAddRoot(zend_refcounted* counted) {
  RootBuffer& buffer = *roots;
  if (buffer.isProtected || buffer.end >= RootBuffer::kPlaceLimit) return false;
  uint32_t place = buffer.firstFree;
  if (place != 0) {
    buffer.firstFree = static_cast<uint32_t>(buffer.places[place]) / sizeof(void*);
  } else if (buffer.end < buffer.threshold) {
    place = buffer.end++;
  } else {
    return false;
  }
  buffer.places[place] = reinterpret_cast<uintptr_t>(counted);
  GC_TYPE_INFO(counted) |= (place | RootBuffer::kSuspectColour) << GC_INFO_SHIFT;
  ++buffer.count;
  return true;
}

// In place of GC_REMOVE_FROM_BUFFER(), for a value whose header nothing will read again.
[[gnu::always_inline]] inline void removeRoot(zend_refcounted* counted) {
  const uint32_t info = GC_TYPE_INFO(counted) >> GC_INFO_SHIFT;
  if (info == 0) return;
  RootBuffer& buffer = *roots;
  if (buffer.end >= RootBuffer::kPlaceLimit) [[unlikely]] {
    return gc_remove_from_buffer(counted);
  }
  const uint32_t place = info & RootBuffer::kPlaceMask;
  buffer.places[place] = RootBuffer::linkTo(std::exchange(buffer.firstFree, place));
  --buffer.count;
}

}  // namespace tusk::zend
