#pragma once

#include "backend/emission.h"
#include "backend/x64/assembler.h"

namespace tusk::backend {

inline Xbyak::Reg gpr(Reg reg, int bits = 64) {
  return Xbyak::Reg{reg, Xbyak::Operand::REG, bits, bits == 8 && reg >= kRsp && reg <= kRdi};
}
inline Xbyak::Reg64 gpr64(Reg reg) { return Xbyak::Reg64{reg}; }
inline Xbyak::Xmm xmm(Reg reg) { return Xbyak::Xmm{reg - kFirstDouble}; }

// A register or memory operand for Xbyak. Make it within the call that emits its instruction: a
// rip-relative one records, when it is destroyed, where that instruction ends.
class Place {
 public:
  explicit Place(const Xbyak::Reg& reg) : reg_{reg}, isMemory_{false} {}
  Place(int bits, const Xbyak::RegExp& address) : address_(bits, false, address) {}
  Place(int bits, Assembler& as, const void* target)
      : address_(bits, false, as.rip + Assembler::kPlaceholder),
        as_{&as},
        start_{as.getSize()},
        target_{target} {}
  ~Place() {
    if (as_ != nullptr) as_->aimPlaceholder(start_, target_);
  }
  Place(const Place&) = delete;
  Place& operator=(const Place&) = delete;

  const Xbyak::Operand& operator*() const {
    return isMemory_ ? static_cast<const Xbyak::Operand&>(address_) : reg_;
  }
  const Xbyak::Address& address() const { return address_; }

 private:
  union {
    Xbyak::Reg reg_;
    Xbyak::Address address_;
  };
  bool isMemory_ = true;
  Assembler* as_ = nullptr;
  size_t start_ = 0;
  const void* target_ = nullptr;
};

// What the emission rules share.
class Emitter final : public Emission {
 public:
  Emitter(Function& function, const Target& target, const Stubs& stubs, const uint8_t* dataAddress)
      : Emitter{function, target, stubs, dataAddress, FrameNeeds{function}} {}

  Assembler as;

  void enterFrame() override;
  void dropFrame() override;
  void storeConstant(Location to, const Operand& constant) override;
  void passRecord(int32_t offset) override;

  // `offset` selects a part of an operand that is in memory. A constant goes to the data area.
  Place place(const Operand& operand, int bits = 64, int offset = 0);
  Place place(Location location);
  Place absolute(int64_t address, int bits = 64);

  enum class FlagUse : bool { MayClobber, Keep };
  void load(Reg to, const Operand& from, FlagUse flags = FlagUse::MayClobber);
  void loadConstant(Reg to, int64_t bits, FlagUse flags = FlagUse::MayClobber);

  // Directly if the target is near, and else through the data area.
  void call(int64_t address);
  void jump(int64_t address);

 private:
  Emitter(Function& function, const Target& target, const Stubs& stubs, const uint8_t* dataAddress,
          FrameNeeds needs);

  void copy(Location to, Location from) override;
};

}  // namespace tusk::backend
