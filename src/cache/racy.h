#pragma once

#include <atomic>
#include <type_traits>

// Words that one worker may write while another reads, without a lock. Each is read and written
// whole, is copied like a plain value, and is ready for use in zeroed memory.
namespace tusk::cache {

template <typename T, std::memory_order Load, std::memory_order Store>
class SharedWord {
 public:
  constexpr SharedWord(T value = {}) : value_{value} {}
  SharedWord(const SharedWord& other) : value_{other.get()} {}

  SharedWord& operator=(const SharedWord& other) { return *this = other.get(); }
  SharedWord& operator=(T value) {
    value_.store(value, Store);
    return *this;
  }

  T get() const { return value_.load(Load); }
  operator T() const { return get(); }
  T operator->() const requires std::is_pointer_v<T> { return get(); }

  // None of these is one step, so two workers may count as one.
  T operator+=(std::conditional_t<std::is_arithmetic_v<T>, T, int> step) {
    const T sum = get() + step;
    *this = sum;
    return sum;
  }
  T operator++() { return *this += 1; }
  T operator--() { return *this += static_cast<T>(-1); }

 private:
  std::atomic<T> value_;
};

// A count or a hint that is racy on purpose: a lost update can cost speed, but no result.
template <typename T>
using Racy = SharedWord<T, std::memory_order_relaxed, std::memory_order_relaxed>;

// Whoever reads it also sees all that was written before it, such as what it points to.
template <typename T>
using Published = SharedWord<T, std::memory_order_acquire, std::memory_order_release>;

}  // namespace tusk::cache
