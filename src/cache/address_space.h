#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tusk::cache {

inline constexpr size_t kPageSize = 4096;
inline constexpr size_t kHugePageSize = size_t{2} << 20;

constexpr size_t roundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

// A range of addresses near the PHP binary, so that 32-bit displacements reach both.
class AddressSpace {
 public:
  enum class Sharing { Private, WithForks };

  // Throws std::system_error, as do the other members, if the system has no room.
  AddressSpace(const void* near, size_t size);

  // Makes the next part start at a huge page. The size must allow for the gap.
  void skipToHugePage();
  // Maps the next part, filled with zeros. It is executable or else writable, never both.
  std::span<uint8_t> map(size_t size, Sharing sharing, bool executable);

 private:
  uint8_t* next_ = nullptr;
};

// Makes huge pages of whole, aligned ones, and maps them so in this process. False if the system
// has none to give.
bool moveToHugePages(std::span<uint8_t> memory);

// Copies code into executable pages. They are writable for that moment, in this process alone.
void writeCode(uint8_t* address, std::span<const uint8_t> code);

}  // namespace tusk::cache
