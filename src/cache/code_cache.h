#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "cache/address_space.h"
#include "cache/write_lease.h"

namespace tusk::cache {

// Memory that is handed out from front to back, and taken back all at once.
class Area {
 public:
  explicit Area(std::span<uint8_t> memory) : memory_{memory} {}

  size_t used() const { return used_; }
  std::span<uint8_t> room() const { return memory_.subspan(used_); }
  bool contains(const void* address) const {
    return address >= memory_.data() && address < memory_.data() + memory_.size();
  }
  // Null if there is no room. Safe without the lease.
  uint8_t* take(size_t size);
  // Whether take() has failed.
  bool isExhausted() const { return exhausted_; }

  // Makes all that has been taken so far survive clear() and rewind().
  void keep() { kept_ = used_; }
  void rewind() { used_ = kept_; }
  // These two leave zeros, so the memory must be writable.
  void clear() { giveBackFrom(memory_.data() + kept_); }
  void giveBackFrom(void* start);

 private:
  std::span<uint8_t> memory_;
  std::atomic<size_t> used_ = 0;
  size_t kept_ = 0;
  std::atomic<bool> exhausted_ = false;
};

// Machine code and all that it points to. The object lives in its own metadata area, so that a
// shared cache is shared whole.
class CodeCache {
 public:
  static CodeCache& create(AddressSpace& space, size_t size, AddressSpace::Sharing sharing);

  bool isShared() const { return shared_; }
  bool isFull() const { return full_; }
  void markFull() { full_ = true; }
  size_t codeBytes() const { return hot.used() + cold.used(); }
  size_t metadataBytes() const { return data.used() + metadata.used() + records.used(); }

  // Zeroed room for `count` objects, or null if the cache is full.
  template <typename T>
  T* allocate(size_t count = 1) {
    return static_cast<T*>(allocateBytes(sizeof(T) * count));
  }

  // Empties all areas but `records`. Nothing may be running in them, or point into them.
  void clearTranslations();

  Area hot;
  Area cold;
  Area data;      // What the back end emits beside the code.
  Area metadata;  // Profiles, and the keys of the request table.
  Area records;   // One for each function, hot or not.
  WriteLease lease;

 private:
  CodeCache(AddressSpace& space, std::span<uint8_t> metadataMemory, size_t size,
            AddressSpace::Sharing sharing);
  void* allocateBytes(size_t size);

  bool shared_;
  std::atomic<bool> full_ = false;
};

}  // namespace tusk::cache
