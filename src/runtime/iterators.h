#pragma once

#include "backend/sync_point.h"
#include "zend/engine.h"

// Iterators and generators.
namespace tusk::runtime {

// Takes a `foreach` one step on, and returns its value, behind any reference. `key` may be null.
// Returns null at the end, or if something was thrown.
const zval* advanceIterator(zend_object_iterator* iterator, zval* key, uint32_t callsDirectly);

// The same step for a generator that needs none of the engine's cases. This returns its code and
// its frame, for the caller to call, or else nulls.
backend::WordPair startGeneratorStep(zend_object_iterator* iterator);
// After that call, unless it has returned kHasYielded.
const zval* finishGeneratorStep(zend_object_iterator* iterator, zval* key,
                                zend_execute_data* caller, uint32_t tag);

// Gives that value to the loop's variable, whatever that holds.
void assignFetched(zval* variable, const zval* value);

// A stand-in.
void ZEND_FASTCALL sendToGenerator(zend_execute_data* call, zval* result);

}  // namespace tusk::runtime
