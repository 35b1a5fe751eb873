#pragma once

#include <optional>

#include "zend/engine.h"

// How long an address of the engine's keeps its meaning. A table takes the kind of pointer that
// lasts as long as the table does, and the only way to get one is to ask here.
namespace tusk::zend {

enum class Lifetime : uint8_t {
  Moment,   // A closure, a trampoline or a PDO driver's method, which may be freed at any time.
  Request,  // All that opcache does not hold, and what dl() has loaded.
  Process,  // What a pool's own extension has declared, or what some pool has changed.
  Server,   // The same in every request and worker, until opcache restarts.
};

// Once all extensions that every worker will have are loaded.
void noteSharedModules();

Lifetime lifetimeOf(const zend_class_entry& ce);
Lifetime lifetimeOf(const zend_function& function);

// A pointer that is null, or keeps its meaning for at least this long.
template <Lifetime Least, typename T>
class Lasting {
 public:
  Lasting() = default;

  static std::optional<Lasting> of(T* pointer) {
    if (pointer != nullptr && lifetimeOf(*pointer) < Least) return std::nullopt;
    return Lasting{pointer};
  }

  T* get() const { return pointer_; }

 private:
  explicit Lasting(T* pointer) : pointer_{pointer} {}

  T* pointer_ = nullptr;
};

template <typename T>
using RequestPointer = Lasting<Lifetime::Request, T>;
template <typename T>
using ProcessPointer = Lasting<Lifetime::Process, T>;
template <typename T>
using SharedPointer = Lasting<Lifetime::Server, T>;

}  // namespace tusk::zend
