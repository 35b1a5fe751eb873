#pragma once

#include <pthread.h>

#include <cerrno>

namespace tusk::cache {

// The right to compile into a cache. Nobody waits for it, and it passes on if its holder dies.
class WriteLease {
 public:
  WriteLease() {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&mutex_, &attributes);
    pthread_mutexattr_destroy(&attributes);
  }

  // These two names are std::unique_lock's. A dead holder leaves nothing to repair, since it takes
  // room before it writes there and publishes code last.
  bool try_lock() {
    const int result = pthread_mutex_trylock(&mutex_);
    if (result == EOWNERDEAD) pthread_mutex_consistent(&mutex_);
    return result == 0 || result == EOWNERDEAD;
  }
  void unlock() { pthread_mutex_unlock(&mutex_); }

 private:
  pthread_mutex_t mutex_{};
};

}  // namespace tusk::cache
