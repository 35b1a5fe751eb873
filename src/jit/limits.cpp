#include "jit/limits.h"

#include <fmt/core.h>

#include "jit/jit.h"

namespace tusk::jit {

std::array<Limit, 4> limits() {
  const auto inEither = [](auto isReached) {
    return isReady() && (isReached(*server.shared) || isReached(*thisThread->uncached));
  };
  return {{
      {"cache_size",
       "new code is interpreted until a deployment lets Tusk start afresh; raise tusk.cache_size",
       inEither([](const Store& store) {
         return store.cache->isFull() ||
                (!store.cache->recordRoom && store.cache->records.isExhausted());
       })},
      {"names", "code with new names is slower until a deployment lets Tusk start afresh",
       inEither([](const Store& store) { return store.keys.haveRunOut(); })},
      {"functions", "new files are interpreted until opcache restarts",
       inEither([](const Store& store) {
         return store.cache->recordRoom && store.cache->records.isExhausted();
       })},
      {"exclusions", "the next crash switches Tusk off",
       server.controls != nullptr && server.controls->isFull()},
  }};
}

void logReachedLimits() {
  if (!server.settings.isServer) return;
  for (uint32_t bit = 1; const Limit& limit : limits()) {
    if (limit.isReached && (server.controls->loggedLimits.fetch_or(bit) & bit) == 0) {
      php_log_err(fmt::format("Tusk has reached its limit on {}: {}", limit.name, limit.consequence)
                      .c_str());
    }
    bit <<= 1;
  }
}

}  // namespace tusk::jit
