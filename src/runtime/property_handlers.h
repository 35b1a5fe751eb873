#pragma once

#include "backend/sync_point.h"
#include "zend/engine.h"

// Properties by way of their object's handlers, which may run PHP code. `cacheOffset` lies in the
// current frame's run-time cache.
namespace tusk::runtime {

inline constexpr uint32_t kNoCacheSlot = UINT32_MAX;

// These return an owned value. The second is for `??` and isset(), and does not warn.
backend::WordPair readProperty(zend_object* object, zend_string* name, uint32_t cacheOffset);
backend::WordPair peekProperty(zend_object* object, zend_string* name, uint32_t cacheOffset);
// The same as the first, for a name that has a slot, but it enters a compiled __get directly.
backend::WordPair readOrGetProperty(zend_object* object, zend_string* name, uint32_t cacheOffset);
// The answer of isset(), or of empty().
uintptr_t testProperty(zend_object* object, zend_string* name, uint32_t cacheOffset,
                       uint32_t asksIfEmpty);

}  // namespace tusk::runtime
