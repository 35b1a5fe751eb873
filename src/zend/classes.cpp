#include "zend/classes.h"

#include <algorithm>
#include <span>

namespace tusk::zend {
namespace {

template <typename T>
const T* find(const HashTable& table, zend_string* name) {
  return static_cast<const T*>(zend_hash_find_ptr(&table, name));
}

}  // namespace

zend_function* findFunction(zend_string* lowercaseName) {
  return static_cast<zend_function*>(zend_hash_find_ptr(EG(function_table), lowercaseName));
}

Class findLoadedClass(zend_string* lowercaseName) {
  Class ce = find<zend_class_entry>(*EG(class_table), lowercaseName);
  return ce != nullptr && (ce->ce_flags & ZEND_ACC_LINKED) != 0 ? ce : nullptr;
}

Class findAncestor(Class ce, const zend_string* name) {
  for (Class parent = ce; parent != nullptr; parent = parent->parent) {
    if (zend_string_equals_ci(parent->name, name)) return parent;
  }
  for (Class interface : std::span{ce->interfaces, ce->num_interfaces}) {
    if (zend_string_equals_ci(interface->name, name)) return interface;
  }
  return nullptr;
}

bool surelySatisfies(Class ce, const zend_type& type, Class scope) {
  const uint32_t mask = ZEND_TYPE_FULL_MASK(type);
  if ((mask & MAY_BE_OBJECT) != 0) return true;
  if ((mask & MAY_BE_CALLABLE) != 0 && ce == zend_ce_closure) return true;
  if (ZEND_TYPE_HAS_LIST(type)) {
    const zend_type_list* list = ZEND_TYPE_LIST(type);
    uint32_t satisfied = 0;
    for (const zend_type& part : std::span{list->types, list->num_types}) {
      satisfied += surelySatisfies(ce, part, scope) ? 1 : 0;
    }
    return ZEND_TYPE_IS_INTERSECTION(type) ? satisfied == list->num_types : satisfied > 0;
  }
  if (!ZEND_TYPE_HAS_NAME(type)) return false;
  const zend_string* name = ZEND_TYPE_NAME(type);
  if (zend_string_equals_literal_ci(name, "self")) return scope != nullptr && isInstance(ce, scope);
  return findAncestor(ce, name) != nullptr;
}

bool mayUse(uint32_t flags, Class owner, Class scope) {
  if ((flags & ZEND_ACC_PUBLIC) != 0 || owner == scope) return true;
  return (flags & ZEND_ACC_PROTECTED) != 0 && scope != nullptr &&
         (isInstance(scope, owner) || isInstance(owner, scope));
}

const zend_property_info* findAnyProperty(Class ce, zend_string* name, Class scope) {
  const auto* property = find<zend_property_info>(ce->properties_info, name);
  if (property == nullptr) return nullptr;
  // A parent's private property hides the child's from the parent's own code.
  if ((property->flags & ZEND_ACC_CHANGED) != 0 && scope != nullptr && isInstance(ce, scope)) {
    const auto* own = find<zend_property_info>(scope->properties_info, name);
    if (own != nullptr && (own->flags & ZEND_ACC_PRIVATE) != 0 && own->ce == scope) property = own;
  }
  const bool usable =
      (property->flags & ZEND_ACC_STATIC) == 0 && mayUse(property->flags, property->ce, scope);
  return usable ? property : nullptr;
}

const zend_property_info* findProperty(Class ce, zend_string* name, Class scope) {
  const zend_property_info* property = findAnyProperty(ce, name, scope);
  return property != nullptr && !hasHooks(*property) ? property : nullptr;
}

bool isDynamicProperty(Class ce, zend_string* name) {
  // The engine refuses a name that begins with a NUL.
  return hasStandardHandlers(ce) && ZSTR_VAL(name)[0] != '\0' &&
         find<zend_property_info>(ce->properties_info, name) == nullptr;
}

const zend_property_info* findStaticProperty(Class ce, zend_string* name, Class scope) {
  const auto* property = find<zend_property_info>(ce->properties_info, name);
  const bool usable = property != nullptr && (property->flags & ZEND_ACC_STATIC) != 0 &&
                      (ce->ce_flags & ZEND_ACC_TRAIT) == 0 &&
                      mayUse(property->flags, property->ce, scope);
  return usable ? property : nullptr;
}

bool mayWrite(const zend_property_info& property, Class scope) {
  return (property.flags & kRestrictedWrite) == 0 || property.ce == scope;
}

const zend_function* findMethod(Class ce, zend_string* lowercaseName, Class scope) {
  const auto* method = find<zend_function>(ce->function_table, lowercaseName);
  if (method == nullptr) return nullptr;
  if ((method->common.fn_flags & ZEND_ACC_CHANGED) != 0 && scope != nullptr &&
      isInstance(ce, scope)) {
    const auto* own = find<zend_function>(scope->function_table, lowercaseName);
    if (own != nullptr && (own->common.fn_flags & ZEND_ACC_PRIVATE) != 0 &&
        own->common.scope == scope) {
      return own;
    }
  }
  return findStaticMethod(ce, lowercaseName, scope);
}

const zend_function* findStaticMethod(Class ce, zend_string* lowercaseName, Class scope) {
  const auto* method = find<zend_function>(ce->function_table, lowercaseName);
  if (method == nullptr || (method->common.fn_flags & ZEND_ACC_ABSTRACT) != 0 ||
      (method->common.scope->ce_flags & ZEND_ACC_TRAIT) != 0) {
    return nullptr;
  }
  // A protected method is open to all relatives of the class that first declared it.
  const zend_function* first = method->common.prototype;
  const bool inherited = (method->common.fn_flags & ZEND_ACC_PROTECTED) != 0 && first != nullptr &&
                         method->common.scope != scope;
  Class owner = (inherited ? first : method)->common.scope;
  if (inherited && (owner->ce_flags & ZEND_ACC_INTERFACE) != 0) return nullptr;
  return mayUse(method->common.fn_flags, owner, scope) ? method : nullptr;
}

}  // namespace tusk::zend
