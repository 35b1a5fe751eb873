#include "cache/address_space.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <system_error>

namespace tusk::cache {
namespace {

int protectionOf(Access access) {
  if (access == Access::None) return PROT_NONE;
  return PROT_READ | (access == Access::Executable ? PROT_EXEC : PROT_WRITE);
}

[[noreturn]] void fail(const char* what) {
  throw std::system_error{errno, std::generic_category(), what};
}

}  // namespace

size_t pageSize() { return getpagesize(); }

AddressSpace::AddressSpace(const void* near, size_t size) {
  // The C heap grows upwards from the binary, so look below it, or else well above.
  constexpr uintptr_t kClearance = uintptr_t{128} << 20;
  const uintptr_t anchor = reinterpret_cast<uintptr_t>(near) / kHugePageSize * kHugePageSize;
  const uintptr_t below = anchor - kClearance - roundUp(size, kHugePageSize);
  const uintptr_t beside = below < anchor ? below : anchor + 6 * kClearance;
  void* hint = near != nullptr ? reinterpret_cast<void*>(beside) : nullptr;
  // Code also works from afar, with longer instructions, so the address is only a hint.
  void* start = mmap(hint, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) fail("mmap");
  next_ = static_cast<uint8_t*>(start);
  whole_ = {next_, size};
}

AddressSpace::~AddressSpace() {
  if (!whole_.empty()) munmap(whole_.data(), whole_.size());
}

void AddressSpace::skipToHugePage() {
  const auto address = reinterpret_cast<uintptr_t>(next_);
  next_ += roundUp(address, kHugePageSize) - address;
}

std::span<uint8_t> AddressSpace::map(size_t size, Sharing sharing, Access access) {
  size = roundUp(size, pageSize());
  if (!replacePages({next_, size}, sharing, access)) fail("mmap");
  next_ += size;
  return {next_ - size, size};
}

bool replacePages(std::span<uint8_t> memory, Sharing sharing, Access access) {
  const int flags = MAP_FIXED | MAP_ANONYMOUS | MAP_NORESERVE |
                    (sharing == Sharing::WithForks ? MAP_SHARED : MAP_PRIVATE);
  return mmap(memory.data(), memory.size(), protectionOf(access), flags, -1, 0) != MAP_FAILED;
}

bool allow(std::span<uint8_t> memory, Access access) {
  return mprotect(memory.data(), memory.size(), protectionOf(access)) == 0;
}

void discard(std::span<uint8_t> memory, Sharing sharing, Access access) {
  if (sharing == Sharing::Private && replacePages(memory, sharing, Access::None)) return;
  // The kernel refuses this for locked pages, and for private ones.
  if (madvise(memory.data(), memory.size(), MADV_REMOVE) == 0) return;
  if (access == Access::Writable ||
      (sharing == Sharing::Private && allow(memory, Access::Writable)))
    std::memset(memory.data(), 0, memory.size());
}

bool moveToHugePages(std::span<uint8_t> memory) {
  // MADV_COLLAPSE, of Linux 6.1, which glibc 2.36 has no name for.
  constexpr int kCollapse = 25;
  return madvise(memory.data(), memory.size(), kCollapse) == 0;
}

}  // namespace tusk::cache
