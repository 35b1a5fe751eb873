// For LD_PRELOAD: prints why the kernel gives no huge page of shared memory, or nothing if it does.
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

enum { kHugePage = 2 << 20, kCollapse = 25 };  // MADV_COLLAPSE, which glibc 2.36 has no name for

static int collapseSharedMemory(void) {
  char* room = mmap(NULL, 2 * kHugePage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return -1;
  char* page = room + -(uintptr_t)room % kHugePage;
  const int flags = MAP_FIXED | MAP_SHARED | MAP_ANONYMOUS;
  if (mmap(page, kHugePage, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED) return -1;
  memset(page, 1, kHugePage);
  return madvise(page, kHugePage, kCollapse);
}

__attribute__((constructor)) static void probe(void) {
  if (collapseSharedMemory() != 0) printf("%s\n", strerror(errno));
}
