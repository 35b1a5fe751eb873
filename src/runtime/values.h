#pragma once

#include "zend/engine.h"

// Helpers for objects, references and values of any type. None of these runs PHP code. A value
// comes as its payload and its tag.
namespace tusk::runtime {

// What the three-way helpers answer when only the interpreter can tell.
inline constexpr uintptr_t kUndecided = 2;

// `defaults` are the class's default properties, whose constant expressions have been evaluated.
zend_object* newObject(zend_class_entry* ce, const zval* defaults);
// Leaves the properties to the caller.
zend_object* allocateObject(zend_class_entry* ce, size_t bytes);
// For a stdClass. It adds a missing property, as null, to a table that nothing else holds.
// The name's hash must be known.
zval* lookUpProperty(zend_object* object, zend_string* name);
// Null, having done nothing, if that takes more than a copy.
zend_object* cloneObject(zend_object* original);
zend_object* newClosure(const zend_op_array* maker, uint32_t number, uint64_t self,
                        uint32_t selfTag);
zend_array* staticVariablesOf(zend_function* function);

// Takes over the value.
zend_reference* newReference(uint64_t payload, uint32_t tag);
// The global's reference, made if need be. The caller gets one count.
// `place` remembers its bucket, as a hint.
zend_reference* referToGlobal(zend_string* name, uintptr_t* place);

// The global's value, which is Undef if there is none.
const zval* findGlobal(zend_string* name, uintptr_t* place);

// As gettype(), for anything but a resource.
zend_string* nameOfTag(uint32_t tag);
// As a cast. INT64_MIN if the string begins with a float, about which versions differ.
int64_t stringToLong(const zend_string* string);

uintptr_t isTruthy(uint64_t payload, uint32_t tag);
uintptr_t areIdentical(uint64_t leftPayload, uint32_t leftTag, uint64_t rightPayload,
                       uint32_t rightTag);
uintptr_t areLooselyEqual(uint64_t leftPayload, uint32_t leftTag, uint64_t rightPayload,
                          uint32_t rightTag);
uintptr_t containsIdentical(const zend_array* array, uint64_t payload, uint32_t tag);
uintptr_t hasMethod(const zend_object* object, zend_string* name);

// For an object whose count is 1.
void releaseLastOwner(zend_object* object);

}  // namespace tusk::runtime
