#pragma once

#include <cstddef>
#include <memory>

#include "zend/engine.h"

// All that differs between a thread-safe PHP and the usual one, which has one thread for requests.
// In that one, a thread's state is a plain global, and compiled code has its address.

#ifdef ZTS
// The C library has little room for these in a module that is loaded late, so each is a word or
// two.
#define TUSK_THREAD_LOCAL [[gnu::tls_model("initial-exec")]] constinit thread_local
#else
#define TUSK_THREAD_LOCAL constinit
#endif

namespace tusk::zend {

#ifdef ZTS
inline constexpr bool kIsThreadSafe = true;

inline zend_executor_globals* executorGlobals() {
  return TSRMG_FAST_BULK_STATIC(executor_globals_offset, zend_executor_globals*);
}
inline zend_compiler_globals* compilerGlobals() {
  return TSRMG_FAST_BULK_STATIC(compiler_globals_offset, zend_compiler_globals*);
}
// Before a thread's first use of the engine's globals.
inline void findThreadsGlobals() { ZEND_TSRMLS_CACHE_UPDATE(); }
// Something of the engine's that code is best near.
inline const void* engineAddress() { return &std_object_handlers; }

// The running thread's T. There is one for each type.
template <typename T>
class ThreadLocal {
 public:
  // The T of one thread, which any thread may destroy.
  class Storage {
   public:
    Storage() = default;
    Storage(const Storage&) = delete;
    ~Storage() {
      if (current_ == &state_) current_ = nullptr;
    }
    void makeCurrent() { current_ = &state_; }

   private:
    T state_;
  };

  // False on a thread that has run no request, where only a signal can bring Tusk.
  bool exists() const { return current_ != nullptr; }
  T* operator->() const { return current_; }
  T& operator*() const { return *current_; }

 private:
  TUSK_THREAD_LOCAL static inline T* current_ = nullptr;
};
#else
inline constexpr bool kIsThreadSafe = false;

inline zend_executor_globals* executorGlobals() { return &executor_globals; }
inline zend_compiler_globals* compilerGlobals() { return &compiler_globals; }
inline void findThreadsGlobals() {}
inline const void* engineAddress() { return &executor_globals; }

template <typename T>
class ThreadLocal {
 public:
  class Storage {
   public:
    Storage() = default;
    Storage(const Storage&) = delete;
    ~Storage() {
      std::destroy_at(&state_);
      std::construct_at(&state_);
    }
    void makeCurrent() {}
  };

  bool exists() const { return true; }
  T* operator->() const { return &state_; }
  T& operator*() const { return state_; }

 private:
  static inline T state_;
};
#endif

// From the executor's globals to the compiler's, which is the same in each thread.
inline ptrdiff_t compilerGlobalsOffset() {
  return reinterpret_cast<char*>(compilerGlobals()) - reinterpret_cast<char*>(executorGlobals());
}

}  // namespace tusk::zend
