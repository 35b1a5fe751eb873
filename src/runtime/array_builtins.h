#pragma once

#include "backend/sync_point.h"
#include "zend/engine.h"

// What the commonest array built-ins compute. The results are owned.
namespace tusk::runtime {

backend::WordPair currentElement(const zend_array* array);
backend::WordPair currentKey(const zend_array* array);
backend::WordPair firstKey(const zend_array* array);
backend::WordPair lastKey(const zend_array* array);

// Compares loosely. kUndecided if it meets an element that is no string.
uintptr_t containsString(const zend_array* array, zend_string* needle);

// The stand-in for array_merge(). Only two hash tables are merged here.
void ZEND_FASTCALL mergeArrays(zend_execute_data* call, zval* result);

}  // namespace tusk::runtime
