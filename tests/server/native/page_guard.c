// For LD_PRELOAD: ends a process that asks for pages which are both writable and executable.
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static void check(int protection) {
  if ((protection & PROT_WRITE) != 0 && (protection & PROT_EXEC) != 0) abort();
}

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) {
  check(protection);
  return (void*)syscall(SYS_mmap, address, size, protection, flags, file, offset);
}

int mprotect(void* address, size_t size, int protection) {
  check(protection);
  return (int)syscall(SYS_mprotect, address, size, protection);
}
