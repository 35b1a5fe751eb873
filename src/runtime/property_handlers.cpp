#include "runtime/property_handlers.h"

#include "runtime/accessors.h"
#include "runtime/calls.h"

namespace tusk::runtime {
namespace {

void** slotAt(uint32_t offset) {
  return offset == kNoCacheSlot ? nullptr : &cacheSlot(*EG(current_execute_data)->func, offset);
}

WordPair pairOf(zval& owned) {
  if (Z_ISREF(owned)) zend_unwrap_reference(&owned);
  return {static_cast<uint64_t>(Z_LVAL(owned)), Z_ISUNDEF(owned) ? IS_NULL : Z_TYPE_INFO(owned)};
}

WordPair read(zend_object* object, zend_string* name, uint32_t cacheOffset, int mode) {
  zval result;
  zval* found = object->handlers->read_property(object, name, mode, slotAt(cacheOffset), &result);
  if (found != &result) ZVAL_COPY_DEREF(&result, found);
  return pairOf(result);
}

}  // namespace

WordPair readProperty(zend_object* object, zend_string* name, uint32_t cacheOffset) {
  return read(object, name, cacheOffset, BP_VAR_R);
}

WordPair readOrGetProperty(zend_object* object, zend_string* name, uint32_t cacheOffset) {
  zval result;
  if (callGetter(object, name, slotAt(cacheOffset), &result)) return pairOf(result);
  return read(object, name, cacheOffset, BP_VAR_R);
}

WordPair peekProperty(zend_object* object, zend_string* name, uint32_t cacheOffset) {
  return read(object, name, cacheOffset, BP_VAR_IS);
}

uintptr_t testProperty(zend_object* object, zend_string* name, uint32_t cacheOffset,
                       uint32_t asksIfEmpty) {
  const int mode = static_cast<int>(asksIfEmpty);
  return mode ^ object->handlers->has_property(object, name, mode, slotAt(cacheOffset));
}

}  // namespace tusk::runtime
