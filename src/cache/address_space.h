#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace tusk::cache {

// On AArch64 the kernel's pages have 4K, 16K or 64K, and one binary must run with each.
inline constexpr size_t kSmallestPageSize = size_t{4} << 10;
size_t pageSize();
// Of a kernel with the smallest pages. The others' are too large to be of use.
inline constexpr size_t kHugePageSize = size_t{2} << 20;

constexpr size_t roundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

enum class Sharing : uint8_t { Private, WithForks };
// No page is ever both. One that is neither counts against no limit but that on address space.
enum class Access : uint8_t { None, Writable, Executable };

// A range of addresses, which it unmaps in the end. It may lie near the PHP binary, so that 32-bit
// displacements reach both.
class AddressSpace {
 public:
  // Throws std::system_error, as do the other members, if the system has no room.
  AddressSpace(const void* near, size_t size);
  AddressSpace(AddressSpace&& other) noexcept
      : whole_{std::exchange(other.whole_, {})}, next_{other.next_} {}
  ~AddressSpace();

  const uint8_t* start() const { return whole_.data(); }
  // Makes the next part start at a huge page. The size must allow for the gap.
  void skipToHugePage();
  // Maps the next part, filled with zeros.
  std::span<uint8_t> map(size_t size, Sharing sharing, Access access);

 private:
  std::span<uint8_t> whole_;
  uint8_t* next_ = nullptr;
};

// Zeroed objects that the workers share, anywhere.
template <typename T>
class SharedArray {
 public:
  explicit SharedArray(size_t count)
      : space_{nullptr, bytesFor(count)},
        items_{reinterpret_cast<T*>(
                   space_.map(bytesFor(count), Sharing::WithForks, Access::Writable).data()),
               count} {}

  std::span<T> items() const { return items_; }
  T& operator[](size_t index) const { return items_[index]; }

 private:
  static size_t bytesFor(size_t count) { return (count + 1) * sizeof(T); }

  AddressSpace space_;
  std::span<T> items_;
};

// Puts new, zeroed pages in place of these. False if the system refuses.
bool replacePages(std::span<uint8_t> memory, Sharing sharing, Access access);
// False if a limit of the process forbids it.
bool allow(std::span<uint8_t> memory, Access access);
// Gives the pages back to the system. Private ones lose their access, and writable ones read as 0.
void discard(std::span<uint8_t> memory, Sharing sharing, Access access);

// Makes huge pages of whole, aligned ones, and maps them so in this process. False if the system
// has none to give.
bool moveToHugePages(std::span<uint8_t> memory);

}  // namespace tusk::cache
