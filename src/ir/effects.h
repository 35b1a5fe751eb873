#pragma once

#include "ir/unit.h"

namespace tusk::ir {

// What an instruction may do besides defining its value. Every pass reasons from this alone.
struct Effects {
  // When compiled code goes on. An exit also reads everything, after its write-backs.
  AliasSet reads = 0;
  AliasSet writes = 0;
  bool mayExit = false;
  bool mayBailOut = false;
  bool mayRunPhp = false;  // A callee, a destructor, an error handler or an autoloader.
};

// Adds all that follows from a power, so that nothing else has to know.
constexpr Effects withPower(Effects effects, Power power) {
  if (power >= Power::BailsOut) {
    // Shutdown functions see the heap as it is then. Counts are left to `mayBailOut`, since one
    // that only a lost frame lacks does no harm.
    effects.reads |= alias::All & ~alias::Refcount;
    effects.mayBailOut = true;
  }
  if (power >= Power::Collects) {
    // Not Frame: a slow path whose code has reached the locals does not come back.
    effects.reads |= alias::All;
    effects.writes |= alias::Heap | alias::Stack;
    effects.mayRunPhp = true;
  }
  return effects;
}

constexpr Effects effectsOf(const Instr& instr) {
  switch (instr.op) {
    case Op::Load:
      return {.reads = instr.reads};
    case Op::Store:
      return {.writes = instr.writes};
    case Op::Retain:
    case Op::ReleaseString:
      return {.reads = alias::Refcount, .writes = alias::Refcount};
    case Op::Allocate:
      return withPower({}, Power::BailsOut);
    case Op::Call:
      if (instr.power != Power::RunsPhp)
        return withPower({.reads = instr.reads, .writes = instr.writes}, instr.power);
      [[fallthrough]];
    case Op::CallPhp:
      return withPower({.writes = alias::Frame}, Power::RunsPhp);
    case Op::Return:
    case Op::TailJump:
      return {.reads = alias::All};
    case Op::Resolve:
      return withPower({.reads = alias::All, .mayExit = true}, instr.power);
    case Op::Release:
    case Op::CheckRoot:
    case Op::SlowCall:
      return withPower({.mayExit = true}, Power::Collects);
    default:
      return {.mayExit = (infoOf(instr.op).flags & Exits) != 0};
  }
}

inline bool isVolatile(const Instr& instr) {
  return ((instr.reads | instr.writes) & alias::Volatile) != 0;
}

// Whether the instruction must run even if nothing uses its result.
inline bool hasSideEffects(const Instr& instr) {
  const Effects effects = effectsOf(instr);
  return effects.writes != 0 || effects.mayExit || effects.mayBailOut || instr.is(Op::Store) ||
         instr.is(Op::Hold) || instr.has(Terminator) || isVolatile(instr);
}

// The bytes that a Load or a Store touches.
struct Location {
  Instr* base;
  int64_t offset;
  int32_t bytes;
  AliasSet classes;

  bool startsWith(const Location& other) const {
    return base == other.base && offset == other.offset && bytes >= other.bytes;
  }
  bool sameBytes(const Location& other) const { return startsWith(other) && bytes == other.bytes; }
  bool covers(const Location& other) const {
    return base == other.base && offset <= other.offset &&
           offset + bytes >= other.offset + other.bytes;
  }
};

inline Location locationOf(const Instr& access) {
  return {access.args[0], access.imm, bytesOf(access.width),
          access.is(Op::Load) ? access.reads : access.writes};
}

// Whether a load needs no guard. A small constant is a payload that a guard would show to be no
// pointer at all.
inline bool isAlwaysReadable(const Location& location) {
  constexpr int64_t kLowestAddress = 0x10000;
  return location.base->is(Op::FramePointer) || location.base->is(Op::ThreadPointer) ||
         (location.base->isConst() && location.base->imm >= kLowestAddress);
}

// Whether the classes are exactly one of those whose base is always the start of a structure.
constexpr bool isStructured(AliasSet classes) {
  return (classes & alias::Structured) != 0 && (classes & (classes - 1)) == 0;
}

inline bool mayOverlap(const Location& a, const Location& b) {
  if ((a.classes & b.classes) == 0) return false;
  auto distance = static_cast<uint64_t>(a.offset) - static_cast<uint64_t>(b.offset);
  if (a.base->isConst() && b.base->isConst()) {
    distance += static_cast<uint64_t>(a.base->imm) - static_cast<uint64_t>(b.base->imm);
  } else if (a.base != b.base && !(a.classes == b.classes && isStructured(a.classes))) {
    return true;
  }
  return static_cast<int64_t>(distance)<b.bytes&& static_cast<int64_t>(distance)> - a.bytes;
}

// The low byte of a string's tag. Freeing a string runs no PHP code, and it is never a root.
inline constexpr int64_t kStringType = 6;

}  // namespace tusk::ir
