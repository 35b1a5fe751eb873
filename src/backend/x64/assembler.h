#pragma once

#include <xbyak/xbyak.h>

#include <cstdint>
#include <vector>

#include "backend/code_layout.h"

namespace tusk::backend {

// x86's condition codes, by encoding. Each stands beside its opposite.
enum class Flags : uint8_t { O, NO, B, AE, E, NE, BE, A, S, NS, P, NP, L, GE, LE, G };

constexpr Flags oppositeOf(Flags flags) { return static_cast<Flags>(static_cast<int>(flags) ^ 1); }

// Xbyak encodes all but the jumps, because it cannot shorten a forward one.
class Assembler : public Xbyak::CodeGenerator, public CodeLayout<Assembler, Flags> {
 public:
  explicit Assembler(size_t expectedBytes);

  void jumpTo(const void* target);
  void callTo(const void* target);

  // Stands for a rip-relative displacement until link().
  static constexpr int32_t kPlaceholder = 0x7f7e7d7c;
  // Aims the placeholder of the instruction that began at `start`, and has just ended.
  void aimPlaceholder(size_t start, const void* target);

  CodeAreas link(const uint8_t* hotAddress, const uint8_t* coldAddress);

 private:
  friend CodeLayout;

  struct Relocation {
    Place end;  // Of the instruction.
    uint32_t fieldOffset;
    const void* target;
  };

  static constexpr uint8_t kShortestJump = 2;
  uint32_t streamBytes() const { return getSize(); }
  static uint8_t paddingAt(int64_t address);
  uint8_t sizeOfJump(size_t gap) const;
  void fillGap(size_t gap, uint8_t* out) const;

  int64_t distanceOfJump(size_t gap) const;
  void transferTo(uint8_t opcode, const void* target);

  std::vector<Relocation> relocations_;
};

}  // namespace tusk::backend
