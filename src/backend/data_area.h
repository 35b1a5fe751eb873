#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/offset_table.h"
#include "backend/sync_record.h"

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
  Record record(const SyncRecord& header, std::span<const PlainEntry> entries);

  std::vector<uint8_t> takeBytes() { return std::move(bytes_); }

 private:
  struct PlacedEntry {
    PlainEntry entry;
    uint32_t offset;
  };
  struct PlacedRecord {
    uint32_t offset;
    uint32_t entryCount;
  };

  uint32_t allocate(size_t size, size_t alignment);
  uint32_t constantOffset(uint64_t bits);
  uint32_t entryOffset(const PlainEntry& entry, size_t oldestUsable);
  uint32_t appendEntry(const PlainEntry& entry);
  bool isSameRecord(PlacedRecord placed, const SyncRecord& header) const;

  const uint8_t* address_;
  std::vector<uint8_t> bytes_;
  OffsetTable constants_;
  OffsetTable entryNumbers_;
  std::vector<PlacedEntry> entries_;
  OffsetTable recordNumbers_;
  std::vector<PlacedRecord> records_;
  std::vector<uint32_t> offsets_;  // Of the entries of the record at hand.
};

}  // namespace tusk::backend
