#pragma once

#include <optional>

#include "zend/lifetime.h"

namespace tusk::profile {

struct FunctionRecord;

zend::Lifetime lifetimeOf(const FunctionRecord& record);

// A pointer that is null, or lasts as long as the code cache of the function that admitted it: a
// shared cache takes only what is the server's, and a private one what is the request's. Profiles,
// and the keys of names, take nothing else.
template <typename T>
class Admitted {
 public:
  Admitted() = default;

  static std::optional<Admitted> of(const T* pointer, const FunctionRecord& owner) {
    using zend::lifetimeOf;
    if (pointer != nullptr && lifetimeOf(*pointer) < profile::lifetimeOf(owner)) return {};
    return Admitted{pointer};
  }

  const T* get() const { return pointer_; }

 private:
  explicit Admitted(const T* pointer) : pointer_{pointer} {}

  const T* pointer_ = nullptr;
};

}  // namespace tusk::profile
