#pragma once

#include <pthread.h>

#include <cerrno>

namespace tusk::cache {

// The right to compile into a cache. Nobody waits for it to compile, and it passes on if its holder
// dies.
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

  // These three names are std::unique_lock's.
  bool try_lock() { return isTaken(pthread_mutex_trylock(&mutex_)); }
  void lock() { isTaken(pthread_mutex_lock(&mutex_)); }
  void unlock() { pthread_mutex_unlock(&mutex_); }

 private:
  // A dead holder leaves nothing to repair, since it takes room before it writes there and
  // publishes code last.
  bool isTaken(int result) {
    if (result == EOWNERDEAD) pthread_mutex_consistent(&mutex_);
    return result == 0 || result == EOWNERDEAD;
  }

  pthread_mutex_t mutex_{};
};

}  // namespace tusk::cache
