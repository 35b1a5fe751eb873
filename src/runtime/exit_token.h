#pragma once

#include <bit>
#include <cstdint>

namespace tusk::runtime {

// What to do with an ir::State once it has been written back.
enum class ExitKind : uint8_t {
  Resume,         // Interpret from the opline that the state names.
  Throw,          // That opline has thrown.
  ThrowIfRaised,  // On a slow path: as Throw if there is an exception, else go on.
  Stay,           // On a slow path: go on whatever happens.
  AfterCall,      // A callee has thrown, or is giving up the native stack.
  Link,           // Go on in a live translation.
};

// Why compiled code is left. The first five count against the translation.
enum class ExitReason : uint8_t {
  Type,       // The profile will show what came instead.
  Miss,       // An overflow, a missing key or the like, which the profile does not show.
  Unreached,  // The profile had never got here.
  Outgrown,   // It has often called a function that it could not inline for want of a profile.
  Hoisted,
  Planned,
  Interrupt,
  StackFull,
  Stress,
};

inline constexpr int kExitReasonCount = static_cast<int>(ExitReason::Stress) + 1;

inline const char* nameOf(ExitReason reason) {
  constexpr const char* kNames[kExitReasonCount] = {"type",      "miss",       "unreached",
                                                    "outgrown",  "hoisted",    "planned",
                                                    "interrupt", "stack_full", "stress"};
  return kNames[static_cast<int>(reason)];
}

// The bits of ir::State::token.
struct ExitToken {
  uint64_t subject : 48;  // The profile::Site of the translation, or the profile::Link to follow.
  ExitKind kind : 4;
  ExitReason reason : 4;
  uint64_t version : 8;

  static ExitToken from(uint64_t bits) { return std::bit_cast<ExitToken>(bits); }
  uint64_t bits() const { return std::bit_cast<uint64_t>(*this); }
  bool isFailure() const { return kind == ExitKind::Resume && reason <= ExitReason::Hoisted; }
};

// In place of the result's tag, a compiled function may return one of these.
inline constexpr uint32_t kTagInterpret = 0x80000000;  // Go on at the current frame's opline.
inline constexpr uint32_t kTagHalt = 0x80000001;       // The interpreter is to return to C.
// The payload beside those is 0, but for a generator that has yielded a value and a key that are no
// references, with no exception and no call pending.
inline constexpr uint64_t kHasYielded = 1;

}  // namespace tusk::runtime
