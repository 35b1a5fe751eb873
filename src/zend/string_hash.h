#pragma once

#include <array>
#include <cstring>

#include "zend/engine.h"

// The engine's hash of a string is a polynomial in 33 over its bytes. Here it takes a word at a
// time.
namespace tusk::zend {

inline constexpr auto kPowersOf33 = [] {
  std::array<uint64_t, 9> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 33;
  return powers;
}();

// Neighbours are joined in three steps, and no lane overflows into the next.
inline uint64_t polynomialOf(uint64_t word) {
  constexpr uint64_t kBytes = 0x00ff00ff00ff00ff;
  constexpr uint64_t kPairs = 0x0000ffff0000ffff;
  const uint64_t pairs = (word & kBytes) * kPowersOf33[1] + (word >> 8 & kBytes);
  const uint64_t quads = (pairs & kPairs) * kPowersOf33[2] + (pairs >> 16 & kPairs);
  return (quads & UINT32_MAX) * kPowersOf33[4] + (quads >> 32);
}

// Stores it in the string. It reads whole words, since a string's bytes are padded to one.
[[gnu::no_sanitize_address]] inline zend_ulong hashOf(zend_string* string) {
  if (ZSTR_H(string) != 0) return ZSTR_H(string);
  uint64_t hash = 5381;
  uint64_t allBits = 0;
  uint64_t word = 0;
  const char* next = ZSTR_VAL(string);
  size_t left = ZSTR_LEN(string);
  for (; left > sizeof word; left -= sizeof word, next += sizeof word) {
    std::memcpy(&word, next, sizeof word);
    allBits |= word;
    hash = hash * kPowersOf33[sizeof word] + polynomialOf(word);
  }
  if (left > 0) {
    std::memcpy(&word, next, sizeof word);
    word <<= 8 * (sizeof word - left);
    allBits |= word;
    hash = hash * kPowersOf33[left] + polynomialOf(word);
  }
  // Whether a byte beyond ASCII counts as negative depends on the processor.
  if ((allBits & 0x8080808080808080) != 0) return zend_string_hash_func(string);
  return ZSTR_H(string) = hash | uint64_t{1} << 63;
}

}  // namespace tusk::zend
