#pragma once

#include <xbyak/xbyak.h>

#include <cstdint>
#include <vector>

namespace tusk::backend {

// x86's condition codes, by encoding. Each stands beside its opposite.
enum class Flags : uint8_t { O, NO, B, AE, E, NE, BE, A, S, NS, P, NP, L, GE, LE, G };

constexpr Flags oppositeOf(Flags flags) { return static_cast<Flags>(static_cast<int>(flags) ^ 1); }

enum class CodeLabel : uint32_t {};

// Xbyak encodes the instructions into one stream, hot code first. Jumps and padding stay out of
// the stream until link() knows their sizes, because Xbyak cannot shorten a forward jump.
class Assembler : public Xbyak::CodeGenerator {
 public:
  explicit Assembler(size_t expectedBytes);

  CodeLabel newLabel();
  void bind(CodeLabel label) { placeOf(label) = here(); }
  // `other` is bound already.
  void bindLike(CodeLabel label, CodeLabel other) { placeOf(label) = placeOf(other); }
  CodeLabel labelHere();

  void jump(CodeLabel target);
  void jumpIf(Flags flags, CodeLabel target);
  void jumpTo(const void* target);
  void callTo(const void* target);
  void alignLoop();
  void startColdArea();

  // Stands for a rip-relative displacement until link().
  static constexpr int32_t kPlaceholder = 0x7f7e7d7c;
  // Aims the placeholder of the instruction that began at `start`, and has just ended.
  void aimPlaceholder(size_t start, const void* target);

  struct Areas {
    std::vector<uint8_t> hot;
    std::vector<uint8_t> cold;
  };
  Areas link(const uint8_t* hotAddress, const uint8_t* coldAddress);
  // Valid after link().
  const uint8_t* addressOf(CodeLabel label) const;

 private:
  struct Place {
    uint32_t offset;  // In the stream.
    uint32_t gapsBefore;
  };
  // What link() puts between two bytes of the stream.
  struct Gap {
    enum class Kind : uint8_t { Jump, JumpIf, Padding, ColdStart };

    uint32_t offset;
    Kind kind;
    uint8_t size = 0;
    Flags flags = Flags::O;
    CodeLabel target{};
  };
  struct Relocation {
    Place end;  // Of the instruction.
    uint32_t fieldOffset;
    const void* target;
  };

  Place here() const {
    return {static_cast<uint32_t>(getSize()), static_cast<uint32_t>(gaps_.size())};
  }
  Place& placeOf(CodeLabel label) { return labels_[static_cast<uint32_t>(label)]; }
  int64_t addressOf(Place place) const { return place.offset + shifts_[place.gapsBefore]; }
  int64_t distanceOfJump(size_t gap) const;
  void transferTo(uint8_t opcode, const void* target);
  void placeGaps(int64_t hotAddress, int64_t coldAddress);
  bool widenJumps();
  void fillGap(size_t gap, uint8_t* out) const;

  std::vector<Place> labels_;
  std::vector<Gap> gaps_;
  std::vector<Relocation> relocations_;
  std::vector<int64_t> shifts_;  // From an offset to an address, by the number of gaps before it.
  size_t coldStart_ = 0;         // The index of that gap.
};

}  // namespace tusk::backend
