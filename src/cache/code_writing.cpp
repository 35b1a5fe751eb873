#include "cache/code_writing.h"

#include <pthread.h>
#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <system_error>

namespace tusk::cache {
namespace {

void require(bool hasWorked, const char* what) {
  if (!hasWorked) throw std::system_error{errno, std::generic_category(), what};
}

// Pages that are unmapped in the end.
class Mapping {
 public:
  Mapping(void* start, size_t size) : pages{static_cast<uint8_t*>(start), size} {
    require(start != MAP_FAILED, "mmap");
  }
  Mapping(const Mapping&) = delete;
  ~Mapping() {
    if (!pages.empty()) munmap(pages.data(), pages.size());
  }

  std::span<uint8_t> pages;
};

// On AArch64, instruction caches do not follow stores, and Linux flushes a page only when it first
// becomes executable. This reaches the caches of all cores. It takes the address at which the code
// runs, since those caches may be indexed by that.
void flushInstructions(std::span<uint8_t> code) {
  char* start = reinterpret_cast<char*>(code.data());
  __builtin___clear_cache(start, start + code.size());
}

}  // namespace

CodeWriting codeWritingForOneThread() {
  AddressSpace space{nullptr, pageSize()};
  return allow(space.map(pageSize(), Sharing::Private, Access::None), Access::Executable)
             ? CodeWriting::ByProtection
             : CodeWriting::BySecondMapping;
}

void writeCode(uint8_t* address, std::span<const uint8_t> code, CodeWriting writing) {
  if (code.empty()) return;
  const size_t skew = reinterpret_cast<uintptr_t>(address) % pageSize();
  const std::span pages{address - skew, roundUp(code.size() + skew, pageSize())};
  if (writing == CodeWriting::ByProtection) {
    require(allow(pages, Access::Writable), "mprotect");
    std::memcpy(address, code.data(), code.size());
    require(allow(pages, Access::Executable), "mprotect");
  } else {
    // With an old size of 0, this maps the same pages once more.
    const Mapping second{mremap(pages.data(), 0, pages.size(), MREMAP_MAYMOVE), pages.size()};
    require(allow(second.pages, Access::Writable), "mprotect");
    std::memcpy(&second.pages[skew], code.data(), code.size());
  }
  flushInstructions({address, code.size()});
}

uint32_t forkCount() {
  static std::atomic<uint32_t> count = 0;
  [[maybe_unused]] static const int once = pthread_atfork([] { ++count; }, nullptr, nullptr);
  return count;
}

void unshareCode(std::span<uint8_t> pages, size_t keptBytes) {
  Mapping copy{mmap(nullptr, pages.size(), PROT_READ | PROT_EXEC,
                    MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
               pages.size()};
  writeCode(copy.pages.data(), pages.first(keptBytes), CodeWriting::BySecondMapping);
  require(mremap(copy.pages.data(), pages.size(), pages.size(), MREMAP_MAYMOVE | MREMAP_FIXED,
                 pages.data()) != MAP_FAILED,
          "mremap");
  copy.pages = {};
  flushInstructions(pages.first(keptBytes));
}

}  // namespace tusk::cache
