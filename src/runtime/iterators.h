#pragma once

#include "zend/engine.h"

// Iterators and generators. All of these run PHP code.
namespace tusk::runtime {

// Takes a `foreach` one step on, and returns its value, behind any reference. `key` may be null.
// Returns null at the end, or if something was thrown.
const zval* advanceIterator(zend_object_iterator* iterator, zval* key, uint32_t callsDirectly);

// Gives that value to the loop's variable, whatever that holds.
void assignFetched(zval* variable, const zval* value);

// Stands in for the handler of Generator::send(), when that has its one argument.
void ZEND_FASTCALL sendToGenerator(zend_execute_data* call, zval* result);

}  // namespace tusk::runtime
