#pragma once

#include "zend/engine.h"

// Iterators and generators. All of these run PHP code.
namespace tusk::runtime {

// Takes a `foreach` one step on, and returns its value, behind any reference. `key` may be null.
// Returns null at the end, or if something was thrown.
const zval* advanceIterator(zend_object_iterator* iterator, zval* key);

// Stands in for Generator::send() with one argument, and pops its frame as runBuiltin() does.
uintptr_t runGeneratorSend(zend_execute_data* call, zval* result);

}  // namespace tusk::runtime
