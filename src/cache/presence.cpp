#include "cache/presence.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "files/descriptor.h"

namespace tusk::cache {
namespace {

bool control(int descriptor, int command, flock& lock) {
  return fcntl(descriptor, command, &lock) == 0;
}

flock wholeFile(short type) { return {type, SEEK_SET, 0, 0, 0}; }

}  // namespace

void Presence::open() {
  descriptor_ = files::moveOffStandardStreams(memfd_create("tusk-presence", MFD_CLOEXEC));
  if (descriptor_ < 0) throw std::system_error{errno, std::generic_category(), "memfd_create"};
}

void Presence::close() {
  if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
}

bool Presence::enter() const {
  flock lock = wholeFile(F_RDLCK);
  return descriptor_ < 0 || control(descriptor_, F_SETLK, lock);
}

void Presence::leave() const {
  flock lock = wholeFile(F_UNLCK);
  if (descriptor_ >= 0) control(descriptor_, F_SETLK, lock);
}

bool Presence::hasOthers() const {
  flock lock = wholeFile(F_WRLCK);
  return !control(descriptor_, F_GETLK, lock) || lock.l_type != F_UNLCK;
}

}  // namespace tusk::cache
