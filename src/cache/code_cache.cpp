#include "cache/code_cache.h"

#include <new>

namespace tusk::cache {

CodeCache::CodeCache(AddressSpace& space, const Shape& shape)
    : room{space, shape.size, shape.sharing, Room::Contents::CodeAndData, shape.writing},
      hot{room, Access::Executable, Area::Growth::FromStart},
      cold{room, Access::Executable},
      data{room, Access::Writable},
      metadata{room, Access::Writable},
      records{shape.recordBytes == 0 ? room
                                     : recordRoom.emplace(space, shape.recordBytes, shape.sharing,
                                                          Room::Contents::Data),
              Access::Writable} {}

size_t CodeCache::addressesFor(const Shape& shape) {
  return roundUp(sizeof(CodeCache), pageSize()) +
         Room::addressesFor(shape.size, shape.sharing, Room::Contents::CodeAndData) +
         Room::addressesFor(shape.recordBytes, shape.sharing, Room::Contents::Data);
}

CodeCache& CodeCache::create(AddressSpace& space, const Shape& shape) {
  void* memory = space.map(sizeof(CodeCache), shape.sharing, Access::Writable).data();
  return *new (memory) CodeCache{space, shape};
}

void* CodeCache::allocateBytes(size_t size) {
  void* memory = metadata.take(size);
  if (memory == nullptr) markFull();
  return memory;
}

void CodeCache::clearTranslations() {
  for (Area* area : {&hot, &cold, &data, &metadata}) area->clear();
  full_ = false;
}

}  // namespace tusk::cache
