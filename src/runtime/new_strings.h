#pragma once

#include "backend/sync_point.h"
#include "zend/heap.h"

// What the helpers that return a string have in common.
namespace tusk::runtime {

using backend::WordPair;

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

inline WordPair ownedString(zend_string* string) {
  return {reinterpret_cast<uint64_t>(string),
          ZSTR_IS_INTERNED(string) ? uint64_t{IS_INTERNED_STRING_EX} : uint64_t{IS_STRING_EX}};
}

inline zend_string* newString(std::string_view text) {
  zend_string* string = zend::allocateString(text.size());
  *copyBytes(ZSTR_VAL(string), text.data(), text.size()) = '\0';
  return string;
}

// The engine's own string, if there is one that short.
inline zend_string* newOrShortString(std::string_view text) {
  if (text.size() > 1) return newString(text);
  return text.empty() ? ZSTR_EMPTY_ALLOC() : ZSTR_CHAR(static_cast<uint8_t>(text[0]));
}

}  // namespace tusk::runtime
