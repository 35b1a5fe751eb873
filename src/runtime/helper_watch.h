#pragma once

#include <array>

#include "runtime/helpers.h"
#include "runtime/lazy_sync.h"
#include "zend/engine.h"

namespace tusk::runtime {

// For tusk.verify: looks, before and after a helper that may run no PHP code, at the engine and at
// what the arguments point to. There is no destructor, since the helper may bail out.
class HelperWatch {
 public:
  explicit HelperWatch(const Helper& helper);

  void add(const zend_array* array);
  void add(const zend_string* string);
  void add(const zend_execute_data* frame);
  void add(const LazySync& sync) { sync_ = &sync; }

  template <typename T>
  void add(T* pointer) requires(!std::is_const_v<T> && !std::is_function_v<T>) {
    add(static_cast<const T*>(pointer));
  }

  // Nothing is known of what other arguments stand for.
  template <typename T>
  void add(const T*) {}
  template <typename T>
  requires(std::is_arithmetic_v<T> || std::is_function_v<std::remove_pointer_t<T>>) void add(T) {}

  // Aborts, naming the helper and what it has done.
  void check() const;

 private:
  struct Watched {
    const char* deed;
    const void* address;
    size_t bytes;
    size_t hash;
  };

  void watch(const char* deed, const void* address, size_t bytes);
  void watchUnlessWritten(ir::AliasSet classes, const char* deed, const void* address,
                          size_t bytes);
  void watchCount(const zend_refcounted_h& counted);

  const Helper& helper_;
  const LazySync* sync_ = nullptr;
  size_t allocatedBytes_;
  zend_gc_status collector_;
  std::array<Watched, 16> watched_;
  size_t count_ = 0;
};

}  // namespace tusk::runtime
