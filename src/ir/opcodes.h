#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tusk::ir {

// How a value is held. Any appears only in the opcode table, where the instruction decides.
enum class Rep : uint8_t { None, Word, Double, Any };

enum class Op : uint8_t {
#define OP(name, result, operands, flags) name,
#include "ir/opcodes.def"
#undef OP
};

enum OpFlags : uint8_t {
  NoFlags = 0,
  Pure = 1 << 0,      // The result depends on the operands alone.
  Floating = 1 << 1,  // Belongs to no block.
  Commutes = 1 << 2,
  Traps = 1 << 3,  // Safe only below the guards and branches that precede it.
  Exits = 1 << 4,  // May write back its State and leave compiled code.
  // On a rare path, writes back its State, runs PHP code, and then either exits or takes the
  // write-backs back and goes on with all registers intact.
  Syncs = 1 << 5,
  Terminator = 1 << 6,
};

struct OpInfo {
  std::string_view name;
  Rep result;
  std::string_view operands;
  int flags;
};

inline constexpr OpInfo kOpInfo[] = {
#define OP(name, result, operands, flags) {#name, Rep::result, operands, flags},
#include "ir/opcodes.def"
#undef OP
};

constexpr const OpInfo& infoOf(Op op) { return kOpInfo[static_cast<int>(op)]; }

enum class Width : uint8_t { Bits64, Bits32, Signed32, Bits16, Bits8 };

constexpr int bytesOf(Width width) {
  constexpr int kBytes[] = {8, 4, 4, 2, 1};
  return kBytes[static_cast<int>(width)];
}

// Below and Above are unsigned. NoBits and AnyBits test the two operands' bitwise and.
// Each condition stands beside its opposite.
enum class Cond : uint8_t {
  Eq,
  Ne,
  Lt,
  Ge,
  Le,
  Gt,
  Below,
  AboveEq,
  BelowEq,
  Above,
  NoBits,
  AnyBits
};

constexpr Cond oppositeOf(Cond cond) { return static_cast<Cond>(static_cast<int>(cond) ^ 1); }

// Whether a value that survives a release is offered to the cycle collector.
enum class RootCheck : uint8_t {
  None,
  Direct,
  ThroughReference,  // The value may be a PHP reference, whose content is then offered.
};

// What a call may do besides reading and writing memory. Each includes those before it.
enum class Power : uint8_t {
  None,
  BailsOut,  // It allocates, so memory_limit may end the script there and run shutdown functions.
  Collects,  // It may run destructors and the cycle collector, whose code has frames of its own.
  RunsPhp,   // Any code, even a file that an autoloader includes in the caller's scope.
};

// In one state.
inline constexpr size_t kMostVirtuals = 4;

// The bit of a type tag that says that the payload has a reference count.
inline constexpr int64_t kCountedTagBit = 0x100;

}  // namespace tusk::ir
