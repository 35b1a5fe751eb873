#include <dlfcn.h>

// PHP loads extensions with RTLD_DEEPBIND, which AddressSanitizer refuses.
extern "C" void* dlopen(const char* file, int flags) {
  static const auto next = reinterpret_cast<decltype(&dlopen)>(dlsym(RTLD_NEXT, "dlopen"));
  return next(file, flags & ~RTLD_DEEPBIND);
}
