#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tusk::cache {

inline constexpr size_t kPageSize = 4096;
inline constexpr size_t kHugePageSize = size_t{2} << 20;

constexpr size_t roundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

enum class Sharing : uint8_t { Private, WithForks };
// No page is ever both. One that is neither counts against no limit but that on address space.
enum class Access : uint8_t { None, Writable, Executable };

// A range of addresses near the PHP binary, so that 32-bit displacements reach both.
class AddressSpace {
 public:
  // Throws std::system_error, as do the other members, if the system has no room.
  AddressSpace(const void* near, size_t size);

  // Makes the next part start at a huge page. The size must allow for the gap.
  void skipToHugePage();
  // Maps the next part, filled with zeros.
  std::span<uint8_t> map(size_t size, Sharing sharing, Access access);

  // Unmaps every space of this process.
  static void releaseAll();

 private:
  uint8_t* next_ = nullptr;
};

// Memory for `count` zeroed objects that the workers share, anywhere.
template <typename T>
T* mapShared(size_t count = 1) {
  const size_t bytes = (count + 1) * sizeof(T);
  return reinterpret_cast<T*>(
      AddressSpace{nullptr, bytes}.map(bytes, Sharing::WithForks, Access::Writable).data());
}

// False if a limit of the process forbids it.
bool allow(std::span<uint8_t> memory, Access access);
// Gives the pages back to the system. Private ones lose their access, and writable ones read as 0.
void discard(std::span<uint8_t> memory, Sharing sharing, Access access);

// Makes huge pages of whole, aligned ones, and maps them so in this process. False if the system
// has none to give.
bool moveToHugePages(std::span<uint8_t> memory);

// Copies code into executable pages. They are writable for that moment, in this process alone.
void writeCode(uint8_t* address, std::span<const uint8_t> code);

}  // namespace tusk::cache
