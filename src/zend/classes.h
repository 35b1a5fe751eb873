#pragma once

#include <algorithm>

#include "zend/engine.h"

// Questions about classes whose answers run no PHP code and raise nothing.
namespace tusk::zend {

using Class = const zend_class_entry*;

// Whether its instances find their properties and methods in the ordinary way.
inline bool hasStandardHandlers(Class ce) {
  return handlersOf(*ce) == &std_object_handlers || (ce->ce_flags & ZEND_ACC_ENUM) != 0;
}

inline bool isClonedByCopying(const zend_object& object) {
  return object.handlers == &std_object_handlers && object.ce->clone == nullptr &&
         object.properties == nullptr && !isLazy(object);
}

// Whether it is a user function that takes this many arguments by value, returns by value, and has
// no other needs.
inline bool isCalledPlainly(const zend_function& function, uint32_t argumentCount) {
  constexpr uint32_t kUnusual = kWarnsOnCall | ZEND_ACC_GENERATOR | ZEND_ACC_VARIADIC |
                                ZEND_ACC_RETURN_REFERENCE | ZEND_ACC_CALL_VIA_TRAMPOLINE;
  // The word has the function's type, and the modes of its first parameters.
  return function.quick_arg_flags == ZEND_USER_FUNCTION &&
         (function.common.fn_flags & kUnusual) == 0 &&
         argumentCount <= std::min<uint32_t>(function.common.num_args, MAX_ARG_FLAG_NUM);
}

// What this request has declared by the name, or null.
zend_function* findFunction(zend_string* lowercaseName);
Class findLoadedClass(zend_string* lowercaseName);
// `ce` itself, or the parent or interface of it that has this name; else null.
Class findAncestor(Class ce, const zend_string* name);
inline bool isInstance(Class ce, Class base) { return instanceof_function(ce, base); }

// Whether instances of `ce` pass a type declaration for their class's sake. False may be wrong, for
// a name that is an alias.
bool surelySatisfies(Class ce, const zend_type& type, Class scope);

// The declared property that `scope` means by the name on an instance of `ce`, if it may use it and
// it has no hooks; else null.
const zend_property_info* findProperty(Class ce, zend_string* name, Class scope);
// The same, with hooks or without.
const zend_property_info* findAnyProperty(Class ce, zend_string* name, Class scope);
// Whether an instance keeps such a property in its table, if it has one at all.
bool isDynamicProperty(Class ce, zend_string* name);
const zend_property_info* findStaticProperty(Class ce, zend_string* name, Class scope);
// Whether `scope` may write to a property that it may read, leaving `readonly` aside.
bool mayWrite(const zend_property_info& property, Class scope);
// Likewise for methods and constants.
const zend_function* findMethod(Class ce, zend_string* lowercaseName, Class scope);
const zend_function* findStaticMethod(Class ce, zend_string* lowercaseName, Class scope);
bool mayUse(uint32_t flags, Class owner, Class scope);

}  // namespace tusk::zend
