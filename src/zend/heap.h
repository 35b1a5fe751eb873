#pragma once

#include <algorithm>
#include <array>

#include "zend/threads.h"

// The engine's allocator for small blocks, without a call. No header declares its structures, so
// they are used only if a trial shows that they are as expected. All else goes to the engine: a
// custom heap, an empty list, a large block, and a list that fails the engine's own check.
namespace tusk::zend {
namespace heap {

inline constexpr size_t kBinCount = 30;
#define TUSK_BIN_SIZE(number, size, ...) size,
inline constexpr std::array<uint16_t, kBinCount> kBinBytes{ZEND_MM_BINS_INFO(TUSK_BIN_SIZE, , )};
#undef TUSK_BIN_SIZE

inline constexpr auto kBinOfWords = [] {
  std::array<uint8_t, ZEND_MM_MAX_SMALL_SIZE / sizeof(void*) + 1> bins{};
  for (size_t words = 0; words < bins.size(); ++words)
    bins[words] = std::ranges::lower_bound(kBinBytes, words * sizeof(void*)) - kBinBytes.begin();
  return bins;
}();

// A chunk has a word for each page.
inline constexpr uint32_t kHoldsSmallBlocks = 0x80000000;
inline constexpr uint32_t kBinMask = 0x1f;
inline constexpr uint32_t kPageCountMask = 0x3ff;

// The first members of a zend_mm_heap.
struct Start {
  static constexpr size_t kFirstList = kShadowsFreeLists ? 1 : 0;

  uintptr_t& firstFree(size_t bin) { return words[kFirstList + bin]; }
  // A free block repeats its link in its last word, in this form.
  uintptr_t shadowOf(uintptr_t link) const { return __builtin_bswap64(link) ^ words[0]; }

  int isCustom = 1;
  void* storage = nullptr;
  size_t bytes = 0;
  size_t peakBytes = 0;
  std::array<uintptr_t, kFirstList + kBinCount> words{};
};

inline constinit Start unknown;
TUSK_THREAD_LOCAL inline Start* current = &unknown;
inline constinit size_t pageMapOffset = 0;

inline uintptr_t& lastWordOf(uintptr_t* block, size_t bin) {
  return block[kBinBytes[bin] / sizeof(uintptr_t) - 1];
}

// 0 if the block does not lie in one of the heap's chunks.
[[gnu::always_inline]] inline uint32_t pageInfoOf(const void* block, const Start& heap) {
  const size_t offset = reinterpret_cast<uintptr_t>(block) % ZEND_MM_CHUNK_SIZE;
  if (heap.isCustom != 0 || offset == 0) return 0;
  const char* chunk = static_cast<const char*>(block) - offset;
  if (*reinterpret_cast<const Start* const*>(chunk) != &heap) return 0;
  return reinterpret_cast<const uint32_t*>(chunk + pageMapOffset)[offset / ZEND_MM_PAGE_SIZE];
}

}  // namespace heap

// As PHP starts.
void examineHeap();
// As each request begins.
void findThreadsHeap();

// Null if only the engine can. `bytes` is at least two words.
[[gnu::always_inline]] inline void* tryToAllocate(size_t bytes) {
  heap::Start& heap = *heap::current;
  if (bytes > ZEND_MM_MAX_SMALL_SIZE || heap.isCustom != 0) return nullptr;
  const size_t bin = heap::kBinOfWords[(bytes + sizeof(void*) - 1) / sizeof(void*)];
  auto* block = reinterpret_cast<uintptr_t*>(heap.firstFree(bin));
  if (block == nullptr) return nullptr;
  const uintptr_t next = *block;
  if (kShadowsFreeLists && next != 0 && heap::lastWordOf(block, bin) != heap.shadowOf(next))
    return nullptr;
  // A list that has been in use for long leads all over the heap.
  __builtin_prefetch(reinterpret_cast<const void*>(next), 1);
  heap.firstFree(bin) = next;
  heap.bytes += heap::kBinBytes[bin];
  if (heap.bytes > heap.peakBytes) [[unlikely]] {
    heap.peakBytes = heap.bytes;
  }
  return block;
}

// False if only the engine can.
[[gnu::always_inline]] inline bool tryToDeallocate(void* block) {
  heap::Start& heap = *heap::current;
  const uint32_t info = heap::pageInfoOf(block, heap);
  if ((info & heap::kHoldsSmallBlocks) == 0) return false;
  const size_t bin = info & heap::kBinMask;
  auto* words = static_cast<uintptr_t*>(block);
  const uintptr_t next = std::exchange(heap.firstFree(bin), reinterpret_cast<uintptr_t>(block));
  *words = next;
  if (kShadowsFreeLists) heap::lastWordOf(words, bin) = heap.shadowOf(next);
  heap.bytes -= heap::kBinBytes[bin];
  return true;
}

// In place of emalloc() and efree().
template <typename T = void>
[[gnu::always_inline]] inline T* allocate(size_t bytes = sizeof(T)) {
  void* block = tryToAllocate(bytes);
  if (block == nullptr) [[unlikely]] {
    block = emalloc(bytes);
  }
  return static_cast<T*>(block);
}

[[gnu::always_inline]] inline void deallocate(void* block) {
  if (!tryToDeallocate(block)) [[unlikely]] {
    efree(block);
  }
}

// How far a block may grow where it is, as far as is known.
inline size_t capacityOf(const void* block) {
  const uint32_t info = heap::pageInfoOf(block, *heap::current);
  return (info & heap::kHoldsSmallBlocks) != 0 ? heap::kBinBytes[info & heap::kBinMask]
                                               : (info & heap::kPageCountMask) * ZEND_MM_PAGE_SIZE;
}

[[gnu::always_inline]] inline zend_string* allocateString(size_t length) {
  auto* string = allocate<zend_string>(ZEND_MM_ALIGNED_SIZE(_ZSTR_STRUCT_SIZE(length)));
  GC_SET_REFCOUNT(string, 1);
  GC_TYPE_INFO(string) = GC_STRING;
  ZSTR_H(string) = 0;
  ZSTR_LEN(string) = length;
  return string;
}

[[gnu::always_inline]] inline void releaseString(zend_string* string) {
  if (!ZSTR_IS_INTERNED(string) && GC_DELREF(string) == 0) deallocate(string);
}

}  // namespace tusk::zend
