#include "backend/sync_point.h"

#include <cstring>

#include "backend/sync_record.h"

namespace tusk::backend {
namespace {

template <typename T>
T readAt(const void* base, ptrdiff_t offset) {
  T value;
  std::memcpy(&value, static_cast<const char*>(base) + offset, sizeof value);
  return value;
}

const SyncEntry& entryAt(const SyncRecord* record, int index) {
  const auto distance = readAt<uint16_t>(record + 1, index * sizeof(uint16_t));
  return *reinterpret_cast<const SyncEntry*>(reinterpret_cast<const char*>(record) -
                                             distance * kEntryUnit);
}

uint64_t evaluate(const SavedRegisters* registers, const SyncTerm& term) {
  int64_t addend = term.addend;
  if (term.isWide) addend = readAt<int64_t>(&term, addend);
  return readAt<uint64_t>(registers, term.word * sizeof(uint64_t)) + addend;
}

const SyncTerm& operandAt(const SyncRecord* record, int index) {
  return entryAt(record, record->storeCount + record->retainCount + index / 2).terms[index % 2];
}

}  // namespace

uint64_t SyncPoint::token() const { return record_->token; }

void* SyncPoint::framePointer() const {
  return reinterpret_cast<void*>(registers_->registers[kFramePointer]);
}

void SyncPoint::makeVirtuals() const {
  using Maker = WordPair (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
  for (int number = 0; number < record_->virtualCount; ++number) {
    const auto word = [&](int index) {
      return evaluate(registers_, operandAt(record_, 2 * kEntriesOfVirtual * number + index));
    };
    const WordPair made =
        reinterpret_cast<Maker>(word(0))(word(1), word(2), word(3), word(4), word(5), word(6));
    std::memcpy(&registers_->registers[kFirstVirtualWord + 2 * number], &made, sizeof made);
  }
}

int SyncPoint::storeCount() const { return record_->storeCount; }

void SyncPoint::listStores(Store* stores) const {
  const SavedRegisters* registers = registers_;
  const SyncRecord* record = record_;
  for (int index = 0, count = record->storeCount; index < count; ++index) {
    const auto& [address, value] = entryAt(record, index).terms;
    stores[index] = {reinterpret_cast<void*>(evaluate(registers, address)),
                     evaluate(registers, value), value.bytes};
  }
}

int SyncPoint::retainCount() const { return record_->retainCount; }

SyncPoint::Retain SyncPoint::retain(int index) const {
  const auto& [payload, tag] = entryAt(record_, record_->storeCount + index).terms;
  return {reinterpret_cast<void*>(evaluate(registers_, payload)),
          static_cast<uint32_t>(evaluate(registers_, tag))};
}

int64_t SyncPoint::immediate() const { return evaluate(registers_, operandAt(record_, 0)); }

uint64_t SyncPoint::argument(int index) const {
  return evaluate(registers_, operandAt(record_, index + 1));
}

void SyncPoint::setResult(uint64_t value) const { registers_->registers[kResultWord] = value; }

}  // namespace tusk::backend
