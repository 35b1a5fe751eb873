#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/sync_record.h"
#include "ir/hash_index.h"

namespace tusk::backend {

// A SyncEntry before it is packed.
struct PlainEntry {
  int64_t addends[2] = {};
  uint16_t words[2] = {kZeroWord, kZeroWord};
  uint8_t bytes = 0;

  bool operator==(const PlainEntry&) const = default;
};

// Builds a translation's data, keeping one copy of whatever is asked for twice.
class DataArea {
 public:
  explicit DataArea(const uint8_t* address) : address_{address} {}

  const uint8_t* constant(uint64_t bits) { return address_ + constantOffset(bits); }
  const uint8_t* reserveWords(size_t count);
  void setWord(const uint8_t* address, uint64_t value);

  struct Record {
    const uint8_t* address;
    uint32_t number;  // Counts the distinct records from 0.
  };
  // Equal entries have the same number.
  uint32_t numberOf(const PlainEntry& entry);
  Record record(const SyncRecord& header, std::span<const uint32_t> entries);

  std::vector<uint8_t> takeBytes() {
    bytes_.resize(used_);
    return std::move(bytes_);
  }

 private:
  struct PlacedEntry {
    PlainEntry entry;
    int64_t offset = -1;
  };
  struct PlacedRecord {
    uint32_t offset;
    uint32_t entryCount;
  };

  uint32_t allocate(size_t size, size_t alignment);
  uint32_t constantOffset(uint64_t bits);
  uint32_t appendEntry(const PlainEntry& entry);
  bool isSameRecord(PlacedRecord placed, const SyncRecord& header) const;

  const uint8_t* address_;
  std::vector<uint8_t> bytes_;
  size_t used_ = 0;
  ir::HashIndex constants_;
  ir::HashIndex entryNumbers_;
  std::vector<PlacedEntry> entries_;
  ir::HashIndex recordNumbers_;
  std::vector<PlacedRecord> records_;
  std::vector<uint32_t> offsets_;  // Of the entries of the record at hand.
};

}  // namespace tusk::backend
