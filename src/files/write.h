#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace tusk::files {

// How long a PHP worker waits for the reader of a FIFO.
inline constexpr std::chrono::milliseconds kWorkerPatience{2000};

struct WriteOptions {
  mode_t newMode = 0666;  // Of a file that is not there yet, before the umask.
  bool durable = true;    // It is on the disk before it takes the old file's place.
  // How long a FIFO or a device may take nothing; none for ever.
  std::optional<std::chrono::milliseconds> patience = kWorkerPatience;
};

// Gives the file this content, or throws std::system_error. Links are followed. A regular file is
// replaced at once, by one that no more users can read. A FIFO, a device and a descriptor of this
// process, such as /dev/stdout, are written into; ETIME says that they have taken nothing in time.
void write(const std::string& path, std::string_view content, const WriteOptions& options = {});

}  // namespace tusk::files
