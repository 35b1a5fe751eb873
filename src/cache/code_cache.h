#pragma once

#include <optional>

#include "cache/room.h"
#include "cache/write_lease.h"

namespace tusk::cache {

// Machine code and all that it points to. The object lies in memory of the same sharing, so that a
// shared cache is shared whole.
class CodeCache {
 public:
  struct Shape {
    size_t size;
    Sharing sharing;
    // Room for the records apart from `size`, or 0.
    size_t recordBytes = 0;
    CodeWriting writing = CodeWriting::ByProtection;
  };

  static size_t addressesFor(const Shape& shape);
  static CodeCache& create(AddressSpace& space, const Shape& shape);

  bool isShared() const { return room.isShared(); }
  bool isFull() const { return full_; }
  void markFull() { full_ = true; }
  size_t codeBytes() const { return hot.used() + cold.used(); }
  size_t metadataBytes() const {
    return data.used() + metadata.used() + (recordRoom ? 0 : records.used());
  }
  bool holdsCode(const void* address) const {
    return hot.contains(address) || cold.contains(address);
  }

  // Zeroed room for `count` objects, or null if the cache is full.
  template <typename T>
  T* allocate(size_t count = 1) {
    return static_cast<T*>(allocateBytes(sizeof(T) * count));
  }

  // Empties all areas but `records`. Nothing may be running in them, or point into them.
  void clearTranslations();

  Room room;
  std::optional<Room> recordRoom;
  Area hot;
  Area cold;
  Area data;      // What the back end emits beside the code.
  Area metadata;  // Profiles, and the keys of the request table.
  Area records;   // One for each function, hot or not, and the handlers of those that are hot.
  WriteLease lease;

 private:
  CodeCache(AddressSpace& space, const Shape& shape);
  void* allocateBytes(size_t size);

  std::atomic<bool> full_ = false;
};

}  // namespace tusk::cache
