#include "backend/data_area.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "backend/target.h"

namespace tusk::backend {
namespace {

constexpr size_t kEntryReach = UINT16_MAX * kEntryUnit;
// An entry with both of its constants, and their padding.
constexpr size_t kLargestEntry = sizeof(SyncEntry) + 3 * sizeof(uint64_t);

}  // namespace

uint32_t DataArea::allocate(size_t size, size_t alignment) {
  const size_t padding = -(reinterpret_cast<uintptr_t>(address_) + used_) & (alignment - 1);
  const size_t offset = used_ + padding;
  used_ = offset + size;
  if (used_ > bytes_.size()) bytes_.resize(used_ + used_ / 2 + 256);
  return offset;
}

uint32_t DataArea::constantOffset(uint64_t bits) {
  uint32_t& offset = constants_.find(ir::mixHash(0, bits), [&](uint32_t other) {
    return std::memcmp(&bytes_[other], &bits, sizeof bits) == 0;
  });
  if (offset == ir::HashIndex::kAbsent) {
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

uint32_t DataArea::numberOf(const PlainEntry& entry) {
  const uint64_t places = uint64_t{entry.words[0]} << 48 | uint64_t{entry.words[1]} << 32;
  const uint64_t hash = ir::mixHash(ir::mixHash(places, entry.addends[0]), entry.addends[1]);
  uint32_t& number =
      entryNumbers_.find(hash, [&](uint32_t other) { return entries_[other].entry == entry; });
  if (number == ir::HashIndex::kAbsent) {
    number = entries_.size();
    entries_.push_back({entry});
  }
  return number;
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

DataArea::Record DataArea::record(const SyncRecord& header, std::span<const uint32_t> entries) {
  const size_t mostGrowth = (entries.size() + 1) * kLargestEntry;
  if (mostGrowth > kEntryReach) throw std::runtime_error{"a state has too many write-backs"};
  const size_t farthestStart = used_ + mostGrowth;
  const auto oldestUsable =
      static_cast<int64_t>(std::max(farthestStart, kEntryReach) - kEntryReach);

  uint64_t hash = ir::mixHash(0, header.token);
  offsets_.resize(entries.size());
  for (size_t index = 0; index < entries.size(); ++index) {
    PlacedEntry& placed = entries_[entries[index]];
    if (placed.offset < oldestUsable) placed.offset = appendEntry(placed.entry);
    offsets_[index] = placed.offset;
    hash = hash * 31 + placed.offset;
  }
  uint32_t& number = recordNumbers_.find(
      ir::mixHash(0, hash), [&](uint32_t other) { return isSameRecord(records_[other], header); });
  if (number == ir::HashIndex::kAbsent) {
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
