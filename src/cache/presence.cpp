#include "cache/presence.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>
#include <utility>

#include "files/descriptor.h"

namespace tusk::cache {
void Presence::open() {
  descriptor_ = files::moveOffStandardStreams(memfd_create("tusk-presence", MFD_CLOEXEC));
  if (descriptor_ < 0) throw std::system_error{errno, std::generic_category(), "memfd_create"};
}

void Presence::adopt(int descriptor, off_t byte) {
  descriptor_ = descriptor;
  byte_ = byte;
  command_ = F_OFD_SETLK;
}

void Presence::close() {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
}

bool Presence::setLock(short type) const {
  flock lock{type, SEEK_SET, byte_, 1, 0};
  return fcntl(descriptor_, command_, &lock) == 0;
}

bool Presence::enter() {
  if (!isOpen()) return true;
  const std::lock_guard guard{mutex_};
  if (threads_ == 0 && !setLock(F_RDLCK)) return false;
  ++threads_;
  return true;
}

void Presence::leave() {
  if (!isOpen()) return;
  const std::lock_guard guard{mutex_};
  if (--threads_ == 0) setLock(F_UNLCK);
}

bool Presence::hasAnyone() {
  const std::lock_guard guard{mutex_};
  flock lock{F_WRLCK, SEEK_SET, byte_, 1, 0};
  return threads_ > 0 || fcntl(descriptor_, F_GETLK, &lock) != 0 || lock.l_type != F_UNLCK;
}

void Presence::forgetThreads() {
  // A thread that the child lacks may have held it.
  std::construct_at(&mutex_);
  threads_ = 0;
}

}  // namespace tusk::cache
