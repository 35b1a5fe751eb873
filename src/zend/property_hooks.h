#pragma once

#include "zend/classes.h"

namespace tusk::zend {

enum class Hook : uint8_t { Get, Set };

// Null if the property has none of that kind.
inline zend_function* hookOf(const zend_property_info& property, Hook hook) {
  const std::span<zend_function*> hooks = hooksOf(property);
  return hooks.empty() ? nullptr : hooks[static_cast<size_t>(hook)];
}

// Such code reaches the slot of its own object's property, and not a hook. The name decides, since
// traits and linking copy a property.
inline bool isHookOf(const zend_op_array& code, const zend_string* name) {
  const zend_property_info* property = propertyOfHook(code);
  return property != nullptr && view(name) == zend_get_unmangled_property_name(property->name);
}

// The hook that the engine runs as it would a method, when `reader` reads the name on an instance
// of `ce`. Null if there is none, or if it is an unusual one.
inline const zend_function* findPlainGetHook(Class ce, zend_string* name, Class scope,
                                             const zend_op_array& reader) {
  if (!hasHooks(*ce) || !hasStandardHandlers(ce) || isHookOf(reader, name)) return nullptr;
  const zend_property_info* property = findAnyProperty(ce, name, scope);
  const zend_function* hook = property != nullptr ? hookOf(*property, Hook::Get) : nullptr;
  constexpr uint32_t kUnusual = kWarnsOnCall | ZEND_ACC_GENERATOR | ZEND_ACC_RETURN_REFERENCE;
  return hook != nullptr && hook->type == ZEND_USER_FUNCTION &&
                 (hook->common.fn_flags & kUnusual) == 0
             ? hook
             : nullptr;
}

}  // namespace tusk::zend
