#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/sync_point.h"
#include "backend/target.h"
#include "ir/opcodes.h"

// The formats that the emitter, the stubs and SyncPoint share.
namespace tusk::backend {

// The native frame lies directly above, so one index of words names any place that a value can be
// in.
struct SavedRegisters {
  uint64_t
      registers[kRegisterCount + 2 * ir::kMostVirtuals];  // Those past the count are filled later.
  uint64_t returnAddress;
  int64_t record;  // As an offset from Stubs::exit.
};

inline constexpr uint16_t kZeroWord = kStackPointer;  // The stubs save 0 in its place.
inline constexpr uint16_t kResultWord = kScratch;
inline constexpr uint16_t kFirstVirtualWord = kRegisterCount;
inline constexpr uint16_t kFirstSlotWord = sizeof(SavedRegisters) / 8 + kWordsBelowSlots;

#pragma pack(push, 1)

// A saved word plus a constant.
struct SyncTerm {
  uint16_t word : 11;
  uint16_t isWide : 1;  // `addend` is the offset from this term to the 64-bit constant.
  uint16_t bytes : 4;   // Of a store, in its second term.
  int32_t addend;
};

// A store's address and value, a retain's payload and tag, or two operands of a slow call. All the
// records of a translation share their entries.
struct SyncEntry {
  SyncTerm terms[2];
};

// Followed by a uint16_t for each store, each retain, and each pair of operands (the immediate
// first) of a slow call or of each virtual: the distance back from the record to the entry, in
// units of kEntryUnit.
struct SyncRecord {
  uint64_t token;
  uint16_t frameBytes;
  uint16_t storeCount;
  uint16_t retainCount : 12;
  uint16_t virtualCount : 4;
};

#pragma pack(pop)

inline constexpr size_t kEntryUnit = 2;
inline constexpr int kEntriesOfVirtual = 4;

}  // namespace tusk::backend
