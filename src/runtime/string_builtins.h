#pragma once

#include <optional>

#include "backend/sync_point.h"
#include "zend/engine.h"

// The usual cases of built-ins on strings. Each borrows its arguments, and returns the very string
// that the engine would: the argument itself, an interned one or a new one. Where a comment says
// so, one may *decline*, having done nothing; the built-in is then called.
namespace tusk::runtime {

using backend::WordPair;

// A set of ASCII characters, as compiled code passes it.
struct CharacterSet {
  // Empty if the list has other bytes.
  static std::optional<CharacterSet> of(std::string_view list);
  bool contains(char character) const {
    const auto byte = static_cast<uint8_t>(character);
    return byte < 128 && ((byte < 64 ? low : high) >> byte % 64 & 1) != 0;
  }

  uint64_t low = 0;
  uint64_t high = 0;
};

inline constexpr uint32_t kTrimsLeft = 1;
inline constexpr uint32_t kTrimsRight = 2;

WordPair substring(zend_string* string, zend_long offset, zend_long length);
WordPair trimCharacters(zend_string* string, uint64_t low, uint64_t high, uint32_t sides);
// The length of the run of characters that are in the set, or else of those that are not.
zend_long spanInSet(zend_string* string, uint64_t low, uint64_t high, zend_long offset,
                    zend_long length, uint32_t isInSet);
// The same for a list that is not empty.
zend_long spanInList(zend_string* string, zend_string* list, zend_long offset, zend_long length,
                     uint32_t isInList);

uintptr_t startsWith(zend_string* string, zend_string* prefix);
uintptr_t endsWith(zend_string* string, zend_string* suffix);
zend_string* toLowercase(zend_string* string);
// -1 if there is none.
zend_long findSubstring(zend_string* haystack, zend_string* needle, zend_long offset);
zend_string* toUppercase(zend_string* string);
// For a needle that is not empty, as is the separator.
zend_long countSubstrings(zend_string* haystack, zend_string* needle);
zend_array* splitString(zend_string* separator, zend_string* string);

zend_long compareBytes(zend_string* left, zend_string* right);
zend_long compareFirstBytes(zend_string* left, zend_string* right, zend_long count);
zend_long compareLetters(zend_string* left, zend_string* right);
uintptr_t isNumericString(zend_string* string);
// `test` is one of <ctype.h>'s.
uintptr_t consistsOf(zend_string* string, int (*test)(int));

// These decline with a payload of 0. A null `charset` is the default one.
WordPair replaceSubstrings(zend_string* needle, zend_string* replacement, zend_string* haystack);
// Each % takes the next value. `integers` has a bit for each that is no string.
WordPair fillFormat(zend_string* format, uint32_t integers, uint64_t first, uint64_t second,
                    uint64_t third);
WordPair escapeHtml(zend_string* text, zend_long flags, const void* charset);

}  // namespace tusk::runtime
