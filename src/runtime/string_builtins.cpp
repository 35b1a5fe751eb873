#include "runtime/string_builtins.h"

#include <SAPI.h>

#include "runtime/arrays.h"
#include "runtime/new_strings.h"

extern "C" {
#include <ext/standard/html.h>
#include <ext/standard/php_string.h>
}

namespace tusk::runtime {
namespace {

constexpr WordPair kDeclined{0, 0};
// The built-ins differ in how they fail for want of memory, so a large result is theirs.
constexpr size_t kLongestResult = 1 << 20;

// With substr()'s meaning of the two numbers.
std::string_view partOf(const zend_string* string, zend_long offset, zend_long length) {
  const auto size = static_cast<zend_long>(ZSTR_LEN(string));
  const zend_long start =
      offset < 0 ? std::max<zend_long>(size + offset, 0) : std::min(offset, size);
  const zend_long rest = size - start;
  const zend_long count =
      length < 0 ? std::max<zend_long>(rest + length, 0) : std::min(length, rest);
  return {ZSTR_VAL(string) + start, static_cast<size_t>(count)};
}

const char* endOf(const zend_string* string) { return ZSTR_VAL(string) + ZSTR_LEN(string); }

// Null if there is none.
[[gnu::always_inline]] inline const char* nextMatch(const char* from, const char* end,
                                                    const zend_string* needle) {
  return zend_memnstr(from, ZSTR_VAL(needle), ZSTR_LEN(needle), end);
}

bool meansUtf8(const zend_string* charset) {
  const char* name = charset != nullptr ? ZSTR_VAL(charset) : "";
  for (const char* setting : {PG(internal_encoding), SG(default_charset)}) {
    if (*name == '\0' && setting != nullptr) name = setting;
  }
  return *name == '\0' ||
         ((name[0] | ' ') == 'u' && (name[1] | ' ') == 't' && (name[2] | ' ') == 'f' &&
          name[3] == '-' && name[4] == '8' && name[5] == '\0');
}

// Empty if the character stands for itself.
[[gnu::always_inline]] inline std::string_view entityFor(char character, zend_long flags) {
  switch (character) {
    case '&':
      return "&amp;";
    case '<':
      return "&lt;";
    case '>':
      return "&gt;";
    case '"':
      return (flags & ENT_HTML_QUOTE_DOUBLE) != 0 ? "&quot;" : "";
    case '\'':
      if ((flags & ENT_HTML_QUOTE_SINGLE) == 0) return "";
      return (flags & ENT_HTML_DOC_TYPE_MASK) == ENT_HTML_DOC_HTML401 ? "&#039;" : "&apos;";
    default:
      return "";
  }
}

// Empty unless the text is valid UTF-8.
std::optional<size_t> escapedLength(const zend_string* text, zend_long flags) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(ZSTR_VAL(text));
  constexpr uint64_t kSpecial =
      1ULL << '&' | 1ULL << '<' | 1ULL << '>' | 1ULL << '"' | 1ULL << '\'';
  size_t length = ZSTR_LEN(text);
  for (size_t at = 0; at < ZSTR_LEN(text);) {
    const unsigned char byte = bytes[at];
    if (byte >= 128) [[unlikely]] {
      size_t next = at;
      zend_result status = SUCCESS;
      php_next_utf8_char(bytes, ZSTR_LEN(text), &next, &status);
      if (status != SUCCESS) return std::nullopt;
      at = next;
      continue;
    }
    if (((byte < 64 ? kSpecial : 0) >> byte % 64 & 1) != 0) [[unlikely]] {
      length += std::max<size_t>(entityFor(static_cast<char>(byte), flags).size(), 1) - 1;
    }
    ++at;
  }
  return length;
}

}  // namespace

std::optional<CharacterSet> CharacterSet::of(std::string_view list) {
  CharacterSet set;
  for (const uint8_t byte : list) {
    if (byte >= 128) return std::nullopt;
    (byte < 64 ? set.low : set.high) |= uint64_t{1} << byte % 64;
  }
  return set;
}

WordPair substring(zend_string* string, zend_long offset, zend_long length) {
  const std::string_view part = partOf(string, offset, length);
  return ownedString(part.size() == ZSTR_LEN(string) ? zend_string_copy(string)
                                                     : newOrShortString(part));
}

WordPair trimCharacters(zend_string* string, uint64_t low, uint64_t high, uint32_t sides) {
  const CharacterSet set{low, high};
  std::string_view rest = zend::view(string);
  while ((sides & kTrimsLeft) != 0 && !rest.empty() && set.contains(rest.front()))
    rest.remove_prefix(1);
  while ((sides & kTrimsRight) != 0 && !rest.empty() && set.contains(rest.back()))
    rest.remove_suffix(1);
  if (rest.size() == ZSTR_LEN(string)) return ownedString(zend_string_copy(string));
  return rest.empty() ? ownedString(ZSTR_EMPTY_ALLOC()) : fresh(newString(rest));
}

zend_long spanInSet(zend_string* string, uint64_t low, uint64_t high, zend_long offset,
                    zend_long length, uint32_t isInSet) {
  const CharacterSet set{low, high};
  const std::string_view part = partOf(string, offset, length);
  size_t count = 0;
  while (count < part.size() && set.contains(part[count]) == (isInSet != 0)) ++count;
  return static_cast<zend_long>(count);
}

zend_long spanInList(zend_string* string, zend_string* list, zend_long offset, zend_long length,
                     uint32_t isInList) {
  const std::string_view part = partOf(string, offset, length);
  if (part.empty()) return 0;
  return static_cast<zend_long>((isInList != 0 ? php_strspn : php_strcspn)(
      part.begin(), ZSTR_VAL(list), part.end(), endOf(list)));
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
  const char* found = nextMatch(start + offset, endOf(haystack), needle);
  return found != nullptr ? found - start : -1;
}

zend_string* toUppercase(zend_string* string) { return zend_string_toupper(string); }

zend_long countSubstrings(zend_string* haystack, zend_string* needle) {
  constexpr size_t kShortText = 16;
  if (ZSTR_LEN(needle) == 1 && ZSTR_LEN(haystack) <= kShortText)
    return std::ranges::count(zend::view(haystack), ZSTR_VAL(needle)[0]);
  zend_long count = 0;
  for (const char* at = ZSTR_VAL(haystack);
       (at = nextMatch(at, endOf(haystack), needle)) != nullptr; at += ZSTR_LEN(needle))
    ++count;
  return count;
}

zend_array* splitString(zend_string* separator, zend_string* string) {
  zend_array* parts = newPackedArray(0);
  const char* end = endOf(string);
  for (const char* start = ZSTR_VAL(string);;) {
    const char* match = nextMatch(start, end, separator);
    const std::string_view part{start, match != nullptr ? match : end};
    const bool isWhole = part.size() == ZSTR_LEN(string) && !part.empty();
    if (parts->nNumUsed == parts->nTableSize) zend_hash_packed_grow(parts);
    ZVAL_STR(&parts->arPacked[parts->nNumUsed],
             isWhole ? zend_string_copy(string) : newOrShortString(part));
    parts->nNextFreeElement = parts->nNumOfElements = ++parts->nNumUsed;
    if (match == nullptr) return parts;
    start = match + ZSTR_LEN(separator);
  }
}

zend_long compareBytes(zend_string* left, zend_string* right) {
  return zend_binary_strcmp(ZSTR_VAL(left), ZSTR_LEN(left), ZSTR_VAL(right), ZSTR_LEN(right));
}

zend_long compareFirstBytes(zend_string* left, zend_string* right, zend_long count) {
  return zend_binary_strncmp(ZSTR_VAL(left), ZSTR_LEN(left), ZSTR_VAL(right), ZSTR_LEN(right),
                             count);
}

zend_long compareLetters(zend_string* left, zend_string* right) {
  return zend_binary_strcasecmp(ZSTR_VAL(left), ZSTR_LEN(left), ZSTR_VAL(right), ZSTR_LEN(right));
}

uintptr_t isNumericString(zend_string* string) {
  return is_numeric_string(ZSTR_VAL(string), ZSTR_LEN(string), nullptr, nullptr, false) != 0 ? 1
                                                                                             : 0;
}

uintptr_t consistsOf(zend_string* string, int (*test)(int)) {
  const auto passes = [&](uint8_t byte) { return test(byte) != 0; };
  return ZSTR_LEN(string) != 0 && std::ranges::all_of(zend::view(string), passes) ? 1 : 0;
}

WordPair replaceSubstrings(zend_string* needle, zend_string* replacement, zend_string* haystack) {
  if (ZSTR_LEN(haystack) == 0) return ownedString(ZSTR_EMPTY_ALLOC());
  const size_t count = ZSTR_LEN(needle) != 0 ? countSubstrings(haystack, needle) : 0;
  if (count == 0) return ownedString(zend_string_copy(haystack));
  if (std::max(ZSTR_LEN(haystack), ZSTR_LEN(replacement)) > kLongestResult) return kDeclined;
  if (ZSTR_LEN(needle) > 1 && ZSTR_LEN(needle) == ZSTR_LEN(haystack))
    return ownedString(newOrShortString(zend::view(replacement)));
  const size_t length =
      ZSTR_LEN(haystack) - count * ZSTR_LEN(needle) + count * ZSTR_LEN(replacement);
  if (length > kLongestResult) return kDeclined;
  zend_string* result = zend::allocateString(length);
  char* target = ZSTR_VAL(result);
  const char* rest = ZSTR_VAL(haystack);
  for (size_t done = 0; done < count; ++done) {
    const char* match = nextMatch(rest, endOf(haystack), needle);
    target = copyString(copyBytes(target, rest, match - rest), replacement);
    rest = match + ZSTR_LEN(needle);
  }
  *copyBytes(target, rest, endOf(haystack) - rest) = '\0';
  return fresh(result);
}

WordPair fillFormat(zend_string* format, uint32_t integers, uint64_t first, uint64_t second,
                    uint64_t third) {
  constexpr size_t kMostValues = 3;
  std::array<std::array<char, MAX_LENGTH_OF_LONG>, kMostValues> digits;
  std::array<std::string_view, 2 * kMostValues + 1> pieces;
  const std::array values{first, second, third};
  std::string_view rest = zend::view(format);
  size_t count = 0;
  for (size_t at = 0; (at = rest.find('%')) != std::string_view::npos; ++count) {
    pieces[2 * count] = rest.substr(0, at);
    rest.remove_prefix(at + 2);
    if ((integers >> count & 1) != 0) {
      char* end = &digits[count].back();
      pieces[2 * count + 1] = {zend_print_long_to_buf(end, static_cast<zend_long>(values[count])),
                               end};
    } else {
      pieces[2 * count + 1] = zend::view(reinterpret_cast<const zend_string*>(values[count]));
    }
  }
  pieces[2 * count] = rest;
  const std::span used = std::span{pieces}.first(2 * count + 1);
  size_t length = 0;
  for (const std::string_view piece : used) length += piece.size();
  if (length > kLongestResult) return kDeclined;
  zend_string* result = zend::allocateString(length);
  char* target = ZSTR_VAL(result);
  for (const std::string_view piece : used) target = copyBytes(target, piece.data(), piece.size());
  *target = '\0';
  return fresh(result);
}

WordPair escapeHtml(zend_string* text, zend_long flags, const void* charset) {
  if ((flags & ENT_HTML_SUBSTITUTE_DISALLOWED_CHARS) != 0 || ZSTR_LEN(text) > kLongestResult ||
      !meansUtf8(static_cast<const zend_string*>(charset)))
    return kDeclined;
  if (zend::kSkipsEscapingNothing && ZSTR_LEN(text) == 0) return ownedString(ZSTR_EMPTY_ALLOC());
  const std::optional<size_t> length = escapedLength(text, flags);
  if (!length) return kDeclined;
  if (*length == ZSTR_LEN(text)) return fresh(newString(zend::view(text)));
  zend_string* result = zend::allocateString(*length);
  char* target = ZSTR_VAL(result);
  for (const char character : zend::view(text)) {
    const std::string_view entity = entityFor(character, flags);
    *target = character;
    target = entity.empty() ? target + 1 : copyBytes(target, entity.data(), entity.size());
  }
  *target = '\0';
  return fresh(result);
}

}  // namespace tusk::runtime
