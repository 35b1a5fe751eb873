#pragma once

#include <cstdint>
#include <optional>

#include "ir/unit.h"

// What the word operations yield for constants, and what is plain from a value's definition.
namespace tusk::ir {

constexpr uint64_t maskOfBytes(int bytes) { return ~uint64_t{0} >> (64 - 8 * bytes); }
constexpr uint64_t maskOf(Width width) { return maskOfBytes(bytesOf(width)); }

// The condition that holds when the operands change places.
Cond mirrorOf(Cond cond);

bool compare(Cond cond, Width width, int64_t lhs, int64_t rhs);

// Empty if the operation would exit or trap, or is not a binary one on words.
std::optional<int64_t> foldWords(Op op, int64_t lhs, int64_t rhs);

// The bits that may be set in a word, judging by its definition and its operands'.
uint64_t possibleBits(const Instr* value);

inline bool isBoolean(const Instr* value) { return possibleBits(value) <= 1; }
inline bool mayBeCounted(const Instr* tag) { return (possibleBits(tag) & kCountedTagBit) != 0; }

}  // namespace tusk::ir
