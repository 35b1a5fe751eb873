#include "runtime/strings.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace tusk::runtime {
namespace {

// PHP's own allocator hands out multiples of 8 bytes, so the padding is a string's to use.
const bool kBlocksArePadded = is_zend_mm();

// Most pieces are a few bytes long, for which a call of memcpy costs more than the copy.
inline char* copyBytes(char* target, const char* source, size_t length) {
  if (length >= 8 && length <= 16) {
    std::memcpy(target, source, 8);
    std::memcpy(target + length - 8, source + length - 8, 8);
  } else if (length >= 4 && length < 8) {
    std::memcpy(target, source, 4);
    std::memcpy(target + length - 4, source + length - 4, 4);
  } else if (length > 16) {
    std::memcpy(target, source, length);
  } else if (length > 0) {
    target[0] = source[0];
    target[length / 2] = source[length / 2];
    target[length - 1] = source[length - 1];
  }
  return target + length;
}

inline char* copyString(char* target, const zend_string* source) {
  return copyBytes(target, ZSTR_VAL(source), ZSTR_LEN(source));
}

inline WordPair fresh(zend_string* string) {
  return {reinterpret_cast<uint64_t>(string), IS_STRING_EX};
}

}  // namespace

WordPair ownedString(zend_string* string) {
  return {reinterpret_cast<uint64_t>(string),
          ZSTR_IS_INTERNED(string) ? uint64_t{IS_INTERNED_STRING_EX} : uint64_t{IS_STRING_EX}};
}

WordPair concatenate(zend_string* left, zend_string* right) {
  if (ZSTR_LEN(left) == 0) return ownedString(zend_string_copy(right));
  if (ZSTR_LEN(right) == 0) return ownedString(zend_string_copy(left));
  zend_string* joined = zend_string_alloc(ZSTR_LEN(left) + ZSTR_LEN(right), false);
  *copyString(copyString(ZSTR_VAL(joined), left), right) = '\0';
  return fresh(joined);
}

WordPair append(zend_string* left, zend_string* right) {
  if (ZSTR_IS_INTERNED(left)) return concatenate(left, right);
  if (GC_REFCOUNT(left) > 1 || left == right) {
    const WordPair joined = concatenate(left, right);
    zend_string_release_ex(left, false);
    return joined;
  }
  const size_t length = ZSTR_LEN(left);
  const size_t total = length + ZSTR_LEN(right);
  if (ZEND_MM_ALIGNED_SIZE(total + 1) != ZEND_MM_ALIGNED_SIZE(length + 1) || !kBlocksArePadded) {
    left =
        static_cast<zend_string*>(erealloc(left, ZEND_MM_ALIGNED_SIZE(_ZSTR_STRUCT_SIZE(total))));
  }
  ZSTR_LEN(left) = total;
  zend_string_forget_hash_val(left);
  *copyString(ZSTR_VAL(left) + length, right) = '\0';
  return fresh(left);
}

WordPair joinRope(zend_string** pieces, uint32_t count) {
  size_t length = 0;
  for (const zend_string* piece : std::span{pieces, count}) length += ZSTR_LEN(piece);
  zend_string* joined = zend_string_alloc(length, false);
  char* end = ZSTR_VAL(joined);
  for (zend_string* piece : std::span{pieces, count}) {
    end = copyString(end, piece);
    zend_string_release_ex(piece, false);
  }
  *end = '\0';
  return fresh(joined);
}

void setByte(zend_string* string, size_t index, char byte) {
  ZSTR_VAL(string)[index] = byte;
  zend_string_forget_hash_val(string);
}

WordPair longToString(zend_long value) { return ownedString(zend_long_to_str(value)); }

WordPair substring(zend_string* string, zend_long offset, zend_long length) {
  const auto size = static_cast<zend_long>(ZSTR_LEN(string));
  const zend_long start =
      offset < 0 ? std::max<zend_long>(size + offset, 0) : std::min(offset, size);
  const zend_long rest = size - start;
  const zend_long count =
      length < 0 ? std::max<zend_long>(rest + length, 0) : std::min(length, rest);
  if (count == size) return ownedString(zend_string_copy(string));
  if (count == 0) return ownedString(ZSTR_EMPTY_ALLOC());
  if (count == 1) return ownedString(ZSTR_CHAR(static_cast<uint8_t>(ZSTR_VAL(string)[start])));
  zend_string* part = zend_string_alloc(count, false);
  *copyBytes(ZSTR_VAL(part), ZSTR_VAL(string) + start, count) = '\0';
  return fresh(part);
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

uintptr_t startsWith(zend_string* string, zend_string* prefix) {
  return zend::view(string).starts_with(zend::view(prefix)) ? 1 : 0;
}

uintptr_t endsWith(zend_string* string, zend_string* suffix) {
  return zend::view(string).ends_with(zend::view(suffix)) ? 1 : 0;
}

zend_string* toLowercase(zend_string* string) { return zend_string_tolower(string); }

zend_long findSubstring(zend_string* haystack, zend_string* needle, zend_long offset) {
  const char* start = ZSTR_VAL(haystack);
  const char* found =
      zend_memnstr(start + offset, ZSTR_VAL(needle), ZSTR_LEN(needle), start + ZSTR_LEN(haystack));
  return found != nullptr ? found - start : -1;
}

}  // namespace tusk::runtime
