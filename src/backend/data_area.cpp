#include "backend/data_area.h"

#include <cstring>
#include <stdexcept>

#include "backend/x64/target.h"

namespace tusk::backend {
namespace {

constexpr size_t kEntryReach = UINT16_MAX * kEntryUnit;
// An entry with both of its constants, and their padding.
constexpr size_t kLargestEntry = sizeof(SyncEntry) + 3 * sizeof(uint64_t);

}  // namespace

uint32_t DataArea::allocate(size_t size, size_t alignment) {
  const size_t padding = -(reinterpret_cast<uintptr_t>(address_) + bytes_.size()) & (alignment - 1);
  const size_t offset = bytes_.size() + padding;
  bytes_.resize(offset + size);
  return offset;
}

uint32_t DataArea::constantOffset(uint64_t bits) {
  uint32_t& offset = constants_.find(mixHash(0, bits), [&](uint32_t other) {
    return std::memcmp(&bytes_[other], &bits, sizeof bits) == 0;
  });
  if (offset == OffsetTable::kAbsent) {
    offset = allocate(sizeof bits, sizeof bits);
    setWord(address_ + offset, bits);
  }
  return offset;
}

const uint8_t* DataArea::reserveWords(size_t count) {
  return address_ + allocate(count * sizeof(uint64_t), sizeof(uint64_t));
}

void DataArea::setWord(const uint8_t* address, uint64_t value) {
  std::memcpy(&bytes_[address - address_], &value, sizeof value);
}

uint32_t DataArea::appendEntry(const PlainEntry& entry) {
  const uint32_t offset = allocate(sizeof(SyncEntry), kEntryUnit);
  SyncEntry packed{};
  for (int index : {0, 1}) {
    SyncTerm& term = packed.terms[index];
    const int64_t addend = entry.addends[index];
    term.word = entry.words[index];
    term.isWide = !fitsInt32(addend);
    term.addend = term.isWide ? constantOffset(addend) - (offset + index * sizeof term) : addend;
  }
  packed.terms[1].bytes = entry.bytes;
  std::memcpy(&bytes_[offset], &packed, sizeof packed);
  return offset;
}

uint32_t DataArea::entryOffset(const PlainEntry& entry, size_t oldestUsable) {
  const uint64_t places = uint64_t{entry.words[0]} << 48 | uint64_t{entry.words[1]} << 32;
  const uint64_t hash = mixHash(mixHash(places, entry.addends[0]), entry.addends[1]);
  uint32_t& number =
      entryNumbers_.find(hash, [&](uint32_t other) { return entries_[other].entry == entry; });
  if (number == OffsetTable::kAbsent) {
    number = entries_.size();
    entries_.push_back({entry, appendEntry(entry)});
  } else if (entries_[number].offset < oldestUsable) {
    entries_[number].offset = appendEntry(entry);
  }
  return entries_[number].offset;
}

bool DataArea::isSameRecord(PlacedRecord placed, const SyncRecord& header) const {
  const uint8_t* record = &bytes_[placed.offset];
  if (placed.entryCount != offsets_.size() || std::memcmp(record, &header, sizeof header) != 0) {
    return false;
  }
  for (size_t index = 0; index < offsets_.size(); ++index) {
    uint16_t distance;
    std::memcpy(&distance, record + sizeof header + index * sizeof distance, sizeof distance);
    if (placed.offset - distance * kEntryUnit != offsets_[index]) return false;
  }
  return true;
}

DataArea::Record DataArea::record(const SyncRecord& header, std::span<const PlainEntry> entries) {
  const size_t mostGrowth = (entries.size() + 1) * kLargestEntry;
  if (mostGrowth > kEntryReach) throw std::runtime_error{"a state has too many write-backs"};
  const size_t farthestStart = bytes_.size() + mostGrowth;
  const size_t oldestUsable = farthestStart > kEntryReach ? farthestStart - kEntryReach : 0;

  uint64_t hash = mixHash(0, header.token);
  offsets_.clear();
  for (const PlainEntry& entry : entries) {
    offsets_.push_back(entryOffset(entry, oldestUsable));
    hash = mixHash(hash, offsets_.back());
  }
  uint32_t& number = recordNumbers_.find(
      hash, [&](uint32_t other) { return isSameRecord(records_[other], header); });
  if (number == OffsetTable::kAbsent) {
    const uint32_t offset = allocate(sizeof header + entries.size() * sizeof(uint16_t), kEntryUnit);
    uint8_t* record = &bytes_[offset];
    std::memcpy(record, &header, sizeof header);
    for (size_t index = 0; index < offsets_.size(); ++index) {
      const uint16_t distance = (offset - offsets_[index]) / kEntryUnit;
      std::memcpy(record + sizeof header + index * sizeof distance, &distance, sizeof distance);
    }
    number = records_.size();
    records_.push_back({offset, static_cast<uint32_t>(entries.size())});
  }
  return {address_ + records_[number].offset, number};
}

}  // namespace tusk::backend
