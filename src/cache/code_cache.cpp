#include "cache/code_cache.h"

#include <cstring>
#include <new>

namespace tusk::cache {
namespace {

constexpr size_t kAlignment = 16;

// The areas' shares, in eighths of the cache.
size_t share(size_t size, size_t eighths) { return size / 8 * eighths / kPageSize * kPageSize; }

}  // namespace

uint8_t* Area::take(size_t size) {
  size = roundUp(size, kAlignment);
  size_t start = used_;
  do {
    if (size > memory_.size() - start) return nullptr;
  } while (!used_.compare_exchange_weak(start, start + size));
  return memory_.data() + start;
}

CodeCache::CodeCache(AddressSpace& space, std::span<uint8_t> metadataMemory, size_t size,
                     AddressSpace::Sharing sharing)
    : hot{space.map(share(size, 2), sharing, true)},
      cold{space.map(share(size, 1), sharing, true)},
      data{space.map(share(size, 2), sharing, false)},
      metadata{metadataMemory},
      shared_{sharing == AddressSpace::Sharing::WithForks} {
  metadata.take(sizeof(CodeCache));
  keepAllocations();
}

CodeCache& CodeCache::create(AddressSpace& space, size_t size, AddressSpace::Sharing sharing) {
  const std::span<uint8_t> memory = space.map(share(size, 3), sharing, false);
  return *new (memory.data()) CodeCache{space, memory, size, sharing};
}

void* CodeCache::allocateBytes(size_t size) {
  void* memory = metadata.take(size);
  if (memory == nullptr) markFull();
  return memory;
}

void CodeCache::clear() {
  const size_t dirty = metadata.used() - kept_;
  std::memset(metadata.room().data() - dirty, 0, dirty);
  metadata.rewind(kept_);
  hot.rewind(0);
  cold.rewind(0);
  data.rewind(0);
  full_ = false;
}

}  // namespace tusk::cache
