#pragma once

#include <cstdint>

namespace tusk::backend {

// The registers at an exit or on a slow path, as a stub has saved them on the native stack.
struct SavedRegisters;
// The compact description, in a translation's data, of one instruction's State and operands.
struct SyncRecord;

// What the runtime sees of compiled code that has stopped at an instruction with a State.
class SyncPoint {
 public:
  SyncPoint(SavedRegisters* registers, const SyncRecord* record)
      : registers_{registers}, record_{record} {}

  struct Store {
    void* address;
    uint64_t value;
    int bytes;
  };
  struct Retain {
    void* payload;
    uint32_t tag;
  };

  uint64_t token() const;
  void* framePointer() const;
  // At an exit, before anything else is asked.
  void makeVirtuals() const;
  int storeCount() const;
  // Fills an array of storeCount() items.
  void listStores(Store* stores) const;
  int retainCount() const;
  Retain retain(int index) const;

  // For SlowCall and Resolve.
  int64_t immediate() const;
  uint64_t argument(int index) const;
  void setResult(uint64_t value) const;

 private:
  SavedRegisters* registers_;
  const SyncRecord* record_;
};

// A zval's payload and tag, as compiled functions return them.
struct WordPair {
  uint64_t first;
  uint64_t second;
};

// The runtime's side of the stubs. A handler that returns 0 lets compiled code go on. Any other
// value makes the stub drop the translation's native frame and jump to `leave`, which thus returns
// straight to the translation's native caller.
struct SyncHandlers {
  uint64_t (*exit)(SyncPoint point);  // Never returns 0.
  uint64_t (*slowCall)(SyncPoint point);
  uint64_t (*resolve)(SyncPoint point);
  // The count of `counted` has reached zero, or else it may need to become a collector root.
  uint64_t (*release)(SyncPoint point, void* counted);
  WordPair (*leave)(void* framePointer, uint64_t outcome);
  void (*freeString)(void* string);
};

}  // namespace tusk::backend
