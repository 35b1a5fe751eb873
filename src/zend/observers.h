#pragma once

#include "zend/engine.h"

// Extensions that observe calls. At a function's first call in a request they choose its handlers,
// which lie in its run-time cache, and which they may change at any time.
namespace tusk::zend {

// Settled as PHP starts, for all of its workers.
inline bool hasObservers() { return ZEND_OBSERVER_ENABLED; }

// Both of these words of a run-time cache hold this once the observers have chosen no handler.
inline constexpr uintptr_t kUnobserved = PHP_VERSION_ID >= 80400 ? 3 : 2;
struct ObserverSlots {
  uint32_t first;
  uint32_t second;  // Since 8.4, the same.
};
inline constinit ObserverSlots userSlots{};
inline constinit ObserverSlots builtinSlots{};

// As PHP starts.
void findObserverSlots();
inline ObserverSlots observerSlotsOf(const zend_function& function) {
  return function.type == ZEND_INTERNAL_FUNCTION ? builtinSlots : userSlots;
}

// Whether a call of the function, made now, would run no observer's code.
inline bool isUnobserved(const zend_function& function) {
  if (ZEND_MAP_PTR(function.common.run_time_cache) == nullptr) return false;
  const auto* cache = reinterpret_cast<const uintptr_t*>(RUN_TIME_CACHE(&function.common));
  const auto [first, second] = observerSlotsOf(function);
  return cache != nullptr && cache[first] == kUnobserved && cache[second] == kUnobserved;
}

// Begins a user function's frame, which is complete. Returns whether they will want its end.
bool beginObserving(zend_execute_data* frame);

// Whether an extension other than pcntl takes the engine's interrupts, as profilers do.
bool hasSampler();

}  // namespace tusk::zend
