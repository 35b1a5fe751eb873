#pragma once

#include "runtime/lazy_sync.h"
#include "runtime/request_table.h"

// What compiled code calls when the request table or the class cache lacks an answer.
namespace tusk::runtime {

// A resolver gives the value of a word in the request table, or null to have the opline
// interpreted. Those of the first group run no PHP code.
using Resolver = const void* (*)(LazySync&, const void*, const void*, const void*);

const void* findFunction(LazySync&, zend_string* lowercaseName, const zend_function* expected);
// A function of the namespace that no global one shares its name with, however it is bound.
const void* findSoleFunction(LazySync&, const zval* names, const zend_function* expected);
const void* findConstant(LazySync&, zend_string* name);
const void* findReadyStaticProperty(LazySync&, zend_class_entry* ce,
                                    const zend_property_info* property);
const void* findLoadedClass(LazySync&, const zval* name, zend::Class expected);

// These may autoload or evaluate constant expressions, and make the VM's state visible first. A
// class is given by its name and lowercase name, in two literals, or else as `ce`.
const void* loadClass(LazySync& sync, const zval* name, zend::Class expected);
const void* prepareClass(LazySync& sync, zend_class_entry* ce);
const void* findClassConstant(LazySync& sync, const zend_op* op, const void* handler,
                              zend_class_entry* ce);
const void* findStaticProperty(LazySync& sync, zend_class_entry* ce,
                               const zend_property_info* property);

// These fill an entry of the class cache and return its answer; 0 is a no, or a failure.
uintptr_t askMethod(ClassCacheEntry* entry, zend::Class ce, zend::Class scope, const zend_op* op);
// The same for classes with handlers of their own too. The caller checks the object's get_method.
uintptr_t askMethodOfAnyClass(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                              const zend_op* op);
uintptr_t askStaticMethod(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                          const zend_op* op);
// The answer is the property's offset; for writing, the mask of the types that it takes as they
// are stands 32 bits higher.
uintptr_t askReadableProperty(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                              zend_string* name);
uintptr_t askWritableProperty(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                              zend_string* name);
// The answer is the address of the value, which holds for this request.
uintptr_t askStaticProperty(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                            zend_string* name);
// The same, but no answer for a typed one that is not a reference yet.
uintptr_t askBoundStaticProperty(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                                 zend_string* name);
uintptr_t askClassConstant(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                           zend_string* name);
uintptr_t askInstanceOf(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                        zend::Class base);
uintptr_t askSatisfies(ClassCacheEntry* entry, zend::Class ce, zend::Class scope,
                       const zend_type* type);

uintptr_t isInstanceOfName(zend::Class ce, const zval* name);
// `base` is null if `instanceof` names a class that is not loaded.
uintptr_t isSubclass(zend::Class ce, zend::Class base);
// Null unless it is loaded.
zend::Class findClassNamed(zend_string* name);
// Whether the function can be called with this many arguments, all by value, through its record.
uintptr_t isPlainCallee(const zend_function* function, uint32_t argumentCount);

}  // namespace tusk::runtime
