#pragma once

#include <optional>
#include <vector>

#include "backend/arm64/encoder.h"
#include "backend/code_layout.h"

namespace tusk::backend {

// What b.cond, cbz or tbz asks.
struct JumpTest {
  enum class Kind : uint8_t { Flags, Zero, ClearBit };

  Kind kind = Kind::Flags;
  uint8_t detail = 0;  // The condition, the register's bits, or the number of the bit.
  Reg reg = 0;
  bool negated = false;

  static JumpTest flags(a64::Condition condition) {
    return {Kind::Flags, static_cast<uint8_t>(condition)};
  }
  static JumpTest isZero(Reg reg, int bits = 64) {
    return {Kind::Zero, static_cast<uint8_t>(bits), reg};
  }
  static JumpTest isClear(Reg reg, int bit) {
    return {Kind::ClearBit, static_cast<uint8_t>(bit), reg};
  }
  JumpTest operator!() const { return {kind, detail, reg, !negated}; }
};

// A base with an offset for which fitsOffset() holds, or with an index.
struct Address {
  Reg base;
  int64_t offset = 0;
  Reg index = kNowhere;
  bool isScaled = false;  // By the size of the access.
};

bool fitsOffset(int64_t offset, int bytes);
// How many instructions Assembler::moveConstant() takes.
int lengthOfConstant(uint64_t value);

// tbz reaches 32 KB, b.cond and cbz 1 MB, and b and bl 128 MB, but the areas of a cache may be
// 512 MB apart. So a test in hot code that leads to cold code goes to a *veneer* behind the hot
// code, as does a call that is out of reach. From there, adrp reaches 4 GB.
//
// No instruction is changed once it is installed: the architecture allows that for only a few, such
// as b, while another core may be running them. Calls between translations go through data.
class Assembler : public CodeLayout<Assembler, JumpTest> {
 public:
  explicit Assembler(size_t expectedBytes)
      : CodeLayout{expectedBytes}, code_{expectedBytes / kInstructionBytes} {}

  a64::Assembler* operator->() { return code_.operator->(); }

  // None of the following changes the flags. These targets lie within 4 GB.
  void jumpTo(const void* target) { relocate(Relocation::Kind::Jump, target); }
  void callTo(const void* target) { relocate(Relocation::Kind::Call, target); }
  void loadPageOf(Reg to, const void* target) { relocate(Relocation::Kind::Page, target, to); }

  void moveConstant(Reg to, uint64_t value);
  // Either register may be kStackPointer.
  void addConstant(Reg to, Reg from, int64_t constant);

  // Two neighbours in a row become ldp or stp. A narrow load extends with zeros.
  void load(Reg to, Address from, int bytes = 8) { append({true, to, from, bytes}); }
  void store(Reg from, Address to, int bytes = 8) { append({false, from, to, bytes}); }
  void loadSigned(Reg to, Address from, int bytes);
  // Stores what `produce` puts into the scratch register that it is given, without coming between
  // this store and one that it could be paired with.
  template <typename Produce>
  void storeProduct(Address to, int bytes, Produce produce) {
    const std::optional<Access> partner = takeBackPartner({false, kScratch, to, bytes});
    const Reg scratch = partner && partner->reg == kScratch ? kOtherScratch : kScratch;
    produce(scratch);
    if (partner) append(*partner);
    store(scratch, to, bytes);
  }

  CodeAreas link(const uint8_t* hotAddress, const uint8_t* coldAddress);

 private:
  friend CodeLayout;

  struct Access {
    bool isLoad;
    Reg reg;
    Address address;
    int bytes;
  };
  struct Relocation {
    enum class Kind : uint8_t { Jump, Call, Page };

    Place place;
    Kind kind;
    Reg reg;
    int64_t target;
  };

  void append(const Access& access);
  std::optional<Access> takeBackPartner(const Access& access);

  static constexpr uint8_t kShortestJump = kInstructionBytes;
  uint32_t streamBytes() const { return code_.size() * kInstructionBytes; }
  static uint8_t paddingAt(int64_t address);
  uint8_t sizeOfJump(size_t gap) const;
  void fillGap(size_t gap, uint8_t* out);

  void relocate(Relocation::Kind kind, const void* target, Reg reg = 0);
  void planVeneers(int64_t areaDistance);
  int64_t destinationOf(size_t gap) const;

  Encoder code_;
  Encoder patch_{0};  // For link().
  Access lastAccess_{};
  std::optional<Place> endOfLastAccess_;
  std::vector<Relocation> relocations_;
  std::vector<Place> veneers_;      // The cold places that hot tests lead to.
  std::vector<uint32_t> veneerOf_;  // By gap.
  int veneerBytes_ = 0;
};

}  // namespace tusk::backend
