#include "runtime/strings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "runtime/new_strings.h"

namespace tusk::runtime {
namespace {

[[gnu::noinline]] zend_string* grow(zend_string* string, size_t bytes) {
  void* larger = zend::tryToAllocate(bytes);
  if (larger == nullptr) return static_cast<zend_string*>(erealloc(string, bytes));
  std::memcpy(larger, string, _ZSTR_HEADER_SIZE + ZSTR_LEN(string));
  zend::deallocate(string);
  return static_cast<zend_string*>(larger);
}

}  // namespace

WordPair concatenate(zend_string* left, zend_string* right) {
  if (ZSTR_LEN(left) == 0) return ownedString(zend_string_copy(right));
  if (ZSTR_LEN(right) == 0) return ownedString(zend_string_copy(left));
  zend_string* joined = zend::allocateString(ZSTR_LEN(left) + ZSTR_LEN(right));
  *copyString(copyString(ZSTR_VAL(joined), left), right) = '\0';
  return fresh(joined);
}

WordPair append(zend_string* left, zend_string* right) {
  if (ZSTR_IS_INTERNED(left)) return concatenate(left, right);
  if (GC_REFCOUNT(left) > 1 || left == right) {
    const WordPair joined = concatenate(left, right);
    zend::releaseString(left);
    return joined;
  }
  const size_t length = ZSTR_LEN(left);
  const size_t total = length + ZSTR_LEN(right);
  const size_t bytes = ZEND_MM_ALIGNED_SIZE(_ZSTR_STRUCT_SIZE(total));
  if (bytes > zend::capacityOf(left)) left = grow(left, bytes);
  ZSTR_LEN(left) = total;
  zend_string_forget_hash_val(left);
  *copyString(ZSTR_VAL(left) + length, right) = '\0';
  return fresh(left);
}

WordPair joinRope(zend_string** pieces, uint32_t count) {
  size_t length = 0;
  for (const zend_string* piece : std::span{pieces, count}) length += ZSTR_LEN(piece);
  zend_string* joined = zend::allocateString(length);
  char* end = ZSTR_VAL(joined);
  for (zend_string* piece : std::span{pieces, count}) {
    end = copyString(end, piece);
    zend::releaseString(piece);
  }
  *end = '\0';
  return fresh(joined);
}

void setByte(zend_string* string, size_t index, char byte) {
  ZSTR_VAL(string)[index] = byte;
  zend_string_forget_hash_val(string);
}

WordPair longToString(zend_long value) {
  if (static_cast<zend_ulong>(value) <= 9) return ownedString(ZSTR_CHAR('0' + value));
  const fmt::format_int digits{value};
  zend_string* string = newString({digits.data(), digits.size()});
  GC_ADD_FLAGS(string, IS_STR_VALID_UTF8);
  return fresh(string);
}

uintptr_t areIdenticalStrings(zend_string* left, zend_string* right) {
  return zend_string_equals(left, right) ? 1 : 0;
}

uintptr_t areLooselyEqualStrings(zend_string* left, zend_string* right) {
  return zend_fast_equal_strings(left, right) ? 1 : 0;
}

zend_long compareStringsLoosely(zend_string* left, zend_string* right) {
  return left == right ? 0 : zendi_smart_strcmp(left, right);
}

}  // namespace tusk::runtime
