#pragma once

#include "backend/sync_point.h"
#include "zend/engine.h"

// None of these runs PHP code. Each returns an owned string, as a payload and a tag, and borrows
// its arguments unless it says otherwise.
namespace tusk::runtime {

using backend::WordPair;

WordPair concatenate(zend_string* left, zend_string* right);
// Takes over `left`, and extends it in place if nothing else holds it.
WordPair append(zend_string* left, zend_string* right);
// Takes over the pieces.
WordPair joinRope(zend_string** pieces, uint32_t count);
// For a string that nothing else holds.
void setByte(zend_string* string, size_t index, char byte);

WordPair longToString(zend_long value);

uintptr_t areIdenticalStrings(zend_string* left, zend_string* right);
uintptr_t areLooselyEqualStrings(zend_string* left, zend_string* right);
zend_long compareStringsLoosely(zend_string* left, zend_string* right);

}  // namespace tusk::runtime
