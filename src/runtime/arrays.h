#pragma once

#include "backend/sync_point.h"
#include "zend/engine.h"

// None of these runs PHP code. A "name" is a string that is known not to look like an integer, and
// whose hash is known; a "key" is any string.
namespace tusk::runtime {

// What the find functions return for a missing element.
const zval* missingElement();

const zval* findIndex(const zend_array* array, zend_ulong index);
const zval* findName(const zend_array* array, zend_string* name);
const zval* findKey(const zend_array* array, zend_string* key);
// Takes a string that looks like an integer as it is, as jump tables do.
const zval* findString(const zend_array* array, zend_string* string);

// These add a missing element, as null.
zval* lookUpIndex(zend_array* array, zend_ulong index);
zval* lookUpName(zend_array* array, zend_string* name);
zval* lookUpKey(zend_array* array, zend_string* key);
// Null if the next index is taken.
zval* appendElement(zend_array* array);
// The caller knows that the array is a hash and lacks the name.
zval* addNewName(zend_array* array, zend_string* name);

zend_array* newEmptyArray();
inline constexpr auto newUnshapedArray = _zend_new_array;
zend_array* newPackedArray(uint32_t size);
zend_array* newHashArray(uint32_t size);
// These two return an array and its first element. A record has nulls under distinct interned
// names, of which the first null one is the end.
backend::WordPair newList(uint32_t size);
inline constexpr size_t kMostRecordNames = 6;
backend::WordPair newRecord(zend_string* first, zend_string* second, zend_string* third,
                            zend_string* fourth, zend_string* fifth, zend_string* sixth);
// Gives up one reference to a shared array for the only one to a copy.
zend_array* separateArray(zend_array* array);

// The operator `+`.
zend_array* uniteArrays(zend_array* left, zend_array* right);
// Removes an element that has been found, without releasing its value.
void removeElement(zend_array* array, zval* element);

}  // namespace tusk::runtime
