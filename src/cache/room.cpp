#include "cache/room.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace tusk::cache {
namespace {

constexpr size_t kAlignment = 16;
constexpr size_t kSmallestChunk = 4 * kSmallestPageSize;

}  // namespace

size_t Room::addressesFor(size_t size, Sharing sharing, Contents contents) {
  const bool hasTwo = sharing == Sharing::WithForks && contents == Contents::CodeAndData;
  return (hasTwo ? 2 : 1) * size + kHugePageSize;
}

Room::Room(AddressSpace& space, size_t size, Sharing sharing, Contents contents,
           CodeWriting writing)
    : chunkBytes_{std::max(roundUp(size, kChunkLimit * pageSize()) / kChunkLimit, kSmallestChunk)},
      chunkCount_{size / chunkBytes_},
      sharing_{sharing},
      writing_{writing} {
  const auto map = [&](Access access) { return space.map(this->size(), sharing, access).data(); };
  space.skipToHugePage();
  if (!isShared()) {
    code_ = data_ = map(Access::None);
    return;
  }
  code_ = contents == Contents::CodeAndData ? map(Access::Executable) : nullptr;
  data_ = map(Access::Writable);
}

size_t Room::freeBytes() const {
  return chunkBytes_ * std::count(owners_.begin(), owners_.begin() + chunkCount_, nullptr);
}

void Room::writeCode(uint8_t* address, std::span<const uint8_t> code) {
  if (isShared() || writing_ == CodeWriting::ByProtection)
    return cache::writeCode(address, code, writing_);
  while (!code.empty()) {
    const size_t chunk = (address - code_) / chunkBytes_;
    const size_t offset = (address - code_) % chunkBytes_;
    if (const uint32_t forks = forkCount(); forks_[chunk] != forks) {
      unshareCode({address - offset, chunkBytes_}, offset);
      forks_[chunk] = forks;
    }
    const size_t bytes = std::min(code.size(), chunkBytes_ - offset);
    cache::writeCode(address, code.first(bytes), writing_);
    address += bytes;
    code = code.subspan(bytes);
  }
}

bool Room::open(size_t first, size_t count, Access access) {
  if (isShared()) return true;
  const std::span chunks{code_ + first * chunkBytes_, count * chunkBytes_};
  if (access != Access::Executable || writing_ == CodeWriting::ByProtection)
    return allow(chunks, access);
  std::fill_n(&forks_[first], count, forkCount());
  return replacePages(chunks, Sharing::WithForks, access);
}

bool Room::claimAt(const Area& area, size_t first, size_t count) {
  size_t claimed = 0;
  for (const Area* none = nullptr; claimed < count; ++claimed) {
    if (!owners_[first + claimed].compare_exchange_strong(none, &area)) break;
  }
  if (claimed == count && open(first, count, area.access_)) return true;
  while (claimed > 0) owners_[first + --claimed] = nullptr;
  return false;
}

size_t Room::claim(const Area& area, size_t count) {
  for (size_t step = 0; step + count <= chunkCount_; ++step) {
    const size_t first =
        area.growth_ == Area::Growth::FromStart ? step : chunkCount_ - count - step;
    if (owners_[first] == nullptr && claimAt(area, first, count)) return first * chunkBytes_;
  }
  return size();
}

void Room::keepChunksOf(const Area& area) {
  for (size_t chunk = 0; chunk < chunkCount_; ++chunk) {
    if (owners_[chunk] == &area) kept_.set(chunk);
  }
}

void Room::giveBack(const Area& area) {
  for (size_t chunk = 0; chunk < chunkCount_; ++chunk) {
    if (owners_[chunk] != &area || kept_[chunk]) continue;
    discard({area.base_ + chunk * chunkBytes_, chunkBytes_}, sharing_, area.access_);
    owners_[chunk] = nullptr;
  }
}

Area::Area(Room& room, Access access, Growth growth)
    : room_{room}, base_{room.startFor(access)}, access_{access}, growth_{growth} {
  errno = ENOMEM;
  if (!reserve(1)) throw std::system_error{errno, std::generic_category(), "mprotect"};
  keep();
}

void Area::keep() {
  if (keptFree_.end != free_.load().end) room_.keepChunksOf(*this);
  keptFree_ = free_;
  keptUsed_ = used_;
}

bool Area::contains(const void* address) const {
  const size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base_);
  return offset < room_.size() && room_.owners_[offset / room_.chunkBytes_] == this;
}

std::span<uint8_t> Area::room() const {
  const Range free = free_;
  return {base_ + free.start, base_ + free.end};
}

bool Area::reserve(size_t size) {
  Range free = free_;
  if (size <= free.end - free.start) return true;
  const bool extends = growth_ == Growth::FromStart;
  const size_t bytes = roundUp(size - (extends ? free.end - free.start : 0), room_.chunkBytes_);
  const size_t start = exhausted_ ? room_.size() : room_.claim(*this, bytes / room_.chunkBytes_);
  if (start == room_.size() || (extends && start != free.end)) {
    exhausted_ = true;
    return false;
  }
  // If another process has done the same meanwhile, the rest of its chunk goes unused.
  free_ = Range{extends ? free.start : static_cast<uint32_t>(start),
                static_cast<uint32_t>(start + bytes)};
  return true;
}

uint8_t* Area::take(size_t size) {
  size = roundUp(size, kAlignment);
  while (reserve(size)) {
    Range free = free_;
    if (size <= free.end - free.start &&
        free_.compare_exchange_weak(free, {static_cast<uint32_t>(free.start + size), free.end})) {
      used_ += size;
      return base_ + free.start;
    }
  }
  return nullptr;
}

void Area::clear() {
  const Range free = free_;
  const bool hasGrown = free.end != keptFree_.end || exhausted_;
  if (access_ == Access::Writable)
    std::memset(base_ + keptFree_.start, 0,
                (hasGrown ? keptFree_.end : free.start) - keptFree_.start);
  if (hasGrown) room_.giveBack(*this);
  free_ = keptFree_;
  used_ = keptUsed_;
  exhausted_ = false;
}

}  // namespace tusk::cache
