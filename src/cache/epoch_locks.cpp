#include "cache/epoch_locks.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <cerrno>
#include <system_error>

namespace tusk::cache {
namespace {

// An epoch is a byte of the file. A length of 0 means all of them.
flock control(int descriptor, int command, short type, off_t first, off_t length) {
  flock lock{type, SEEK_SET, first, length, 0};
  fcntl(descriptor, command, &lock);
  return lock;
}

}  // namespace

void EpochLocks::open() {
  descriptor_ = memfd_create("tusk-epochs", MFD_CLOEXEC);
  if (descriptor_ < 0) throw std::system_error{errno, std::generic_category(), "memfd_create"};
}

void EpochLocks::hold(uint32_t epoch) const { control(descriptor_, F_SETLK, F_RDLCK, epoch, 1); }

void EpochLocks::release() const { control(descriptor_, F_SETLK, F_UNLCK, 0, 0); }

bool EpochLocks::isAnyHeldBefore(uint32_t epoch) const {
  return control(descriptor_, F_GETLK, F_WRLCK, 0, epoch).l_type != F_UNLCK;
}

}  // namespace tusk::cache
