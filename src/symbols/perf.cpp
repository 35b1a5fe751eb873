#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "files/descriptor.h"
#include "symbols/bytes.h"
#include "symbols/symbols.h"

namespace tusk::symbols {
namespace {

constexpr uint32_t kJitdumpMagic = 0x4A695444;
constexpr uint32_t kJitdumpVersion = 1;
constexpr uint32_t kJitdumpHeaderBytes = 40;
constexpr uint32_t kCodeLoadRecord = 0;
constexpr uint32_t kCodeLoadBytes = 56;

// A file in /tmp whose name has the id of the process that writes it.
class ProcessFile {
 public:
  // Returns true if this process has only just made the file.
  bool open(const std::string& path) {
    if (std::exchange(process_, getpid()) == getpid()) return false;
    if (descriptor_ >= 0) close(descriptor_);
    // Anyone may have put a link there, so the file must be a new one.
    unlink(path.c_str());
    descriptor_ = files::moveOffStandardStreams(
        ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    return descriptor_ >= 0;
  }

  int descriptor() const { return descriptor_; }

  void append(const std::string& bytes) {
    // After a torn record, a reader could make nothing of the rest.
    if (descriptor_ >= 0 && write(descriptor_, bytes.data(), bytes.size()) != std::ssize(bytes))
      close(std::exchange(descriptor_, -1));
  }

 private:
  pid_t process_ = 0;
  int descriptor_ = -1;
};

// The clock of `perf record -k mono`.
uint64_t timestamp() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * uint64_t{1'000'000'000} + now.tv_nsec;
}

}  // namespace

void addToPerfMap(const Symbol& symbol) {
  static ProcessFile file;
  file.open(fmt::format("/tmp/perf-{}.map", getpid()));
  std::string name = symbol.name;
  std::ranges::replace(name, '\n', ' ');
  file.append(fmt::format("{:x} {:x} {}\n", reinterpret_cast<uintptr_t>(symbol.code.data()),
                          symbol.code.size(), name));
}

void addToJitdump(const Symbol& symbol) {
  static ProcessFile file;
  static uint64_t index = 0;
  const auto process = static_cast<uint32_t>(getpid());
  std::string bytes;
  if (file.open(fmt::format("/tmp/jit-{}.dump", process))) {
    // perf finds the file by this mapping.
    mmap(nullptr, kJitdumpHeaderBytes, PROT_READ | PROT_EXEC, MAP_PRIVATE, file.descriptor(), 0);
    appendRaw(bytes, kJitdumpMagic, kJitdumpVersion, kJitdumpHeaderBytes,
              uint32_t{backend::kElfMachine}, uint32_t{0}, process, timestamp(), uint64_t{0});
  }
  const auto address = reinterpret_cast<uint64_t>(symbol.code.data());
  const auto size =
      static_cast<uint32_t>(kCodeLoadBytes + symbol.name.size() + 1 + symbol.code.size());
  appendRaw(bytes, kCodeLoadRecord, size, timestamp(), process, process, address, address,
            uint64_t{symbol.code.size()}, index++);
  bytes.append(symbol.name.c_str(), symbol.name.size() + 1);
  bytes.append(symbol.code.begin(), symbol.code.end());
  file.append(bytes);
}

}  // namespace tusk::symbols
