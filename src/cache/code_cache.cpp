#include "cache/code_cache.h"

#include <cstring>
#include <new>

namespace tusk::cache {
namespace {

constexpr size_t kAlignment = 16;

// The areas' shares, in sixteenths of the cache.
size_t share(size_t size, size_t parts) { return size / 16 * parts / kPageSize * kPageSize; }

}  // namespace

uint8_t* Area::take(size_t size) {
  size = roundUp(size, kAlignment);
  size_t start = used_;
  do {
    if (size > memory_.size() - start) {
      exhausted_ = true;
      return nullptr;
    }
  } while (!used_.compare_exchange_weak(start, start + size));
  return memory_.data() + start;
}

void Area::giveBackFrom(void* start) {
  const size_t used = static_cast<uint8_t*>(start) - memory_.data();
  std::memset(start, 0, used_ - used);
  used_ = used;
  exhausted_ = false;
}

CodeCache::CodeCache(AddressSpace& space, std::span<uint8_t> metadataMemory, size_t size,
                     AddressSpace::Sharing sharing)
    : hot{space.map(share(size, 4), sharing, true)},
      cold{space.map(share(size, 2), sharing, true)},
      data{space.map(share(size, 4), sharing, false)},
      metadata{metadataMemory},
      records{space.map(share(size, 2), sharing, false)},
      shared_{sharing == AddressSpace::Sharing::WithForks} {
  metadata.take(sizeof(CodeCache));
  metadata.keep();
}

CodeCache& CodeCache::create(AddressSpace& space, size_t size, AddressSpace::Sharing sharing) {
  const std::span<uint8_t> memory = space.map(share(size, 4), sharing, false);
  space.skipToHugePage();
  return *new (memory.data()) CodeCache{space, memory, size, sharing};
}

void* CodeCache::allocateBytes(size_t size) {
  void* memory = metadata.take(size);
  if (memory == nullptr) markFull();
  return memory;
}

void CodeCache::clearTranslations() {
  metadata.clear();
  hot.rewind();
  cold.rewind();
  data.rewind();
  full_ = false;
}

}  // namespace tusk::cache
