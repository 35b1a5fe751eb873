#pragma once

#include <fcntl.h>
#include <unistd.h>

namespace tusk::files {

// For a descriptor that stays open. In the place of a closed standard stream, it would take in the
// program's output.
inline int moveOffStandardStreams(int number) {
  if (number < 0 || number > STDERR_FILENO) return number;
  const int moved = fcntl(number, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(number);
  return moved;
}

// Owns what open() or socket() has returned, which may be -1.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_{number} {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (isOpen()) close(number_);
  }

  bool isOpen() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_;
};

}  // namespace tusk::files
