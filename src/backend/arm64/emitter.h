#pragma once

#include "backend/arm64/assembler.h"
#include "backend/emission.h"

namespace tusk::backend {

// What the emission rules share. Nothing here changes the flags, unless it says so.
class Emitter final : public Emission {
 public:
  Emitter(Function& function, const Target& target, const Stubs& stubs, const uint8_t* dataAddress);

  Assembler as;

  void enterFrame() override;
  void dropFrame() override;
  void storeConstant(Location to, const Operand& constant) override;
  void passRecord(int32_t offset) override;

  // These three may put a part of the address into kAddressScratch.
  Address addressOf(const Operand& inMemory, int bytes);
  Address relative(Reg base, int64_t offset, int bytes);
  Address absolute(int64_t address, int bytes);

  // Only the low `bytes` of the operand need arrive. Those above them are 0 if it is in memory.
  void load(Reg to, const Operand& from, int bytes = 8);
  void loadConstant(Reg to, int64_t bits);
  // The operand's register, or else `scratch`, which it is loaded into.
  Reg registerOf(const Operand& operand, Reg scratch, int bytes = 8);
  // The same where kZero will do.
  Reg registerOrZero(const Operand& operand, Reg scratch);

  enum class Sum : uint8_t { Add, Subtract };
  enum class FlagUse : bool { Keep, Set };
  // `to` may be kZero if the flags are set, and `left` may never be.
  void sum(Sum kind, FlagUse flags, Reg to, Reg left, const Operand& right, int bits = 64);
  // Leaves the flags at "not equal" if the product overflows.
  void multiplyChecked(Reg to, const Operand& left, const Operand& right);

  void call(int64_t address);
  void jump(int64_t address);

 private:
  void copy(Location to, Location from) override;
  Address slot(Location location) const { return {kStackPointer, offsetOfSlot(location)}; }
  std::optional<int64_t> offsetFromAnchor(int64_t address) const;
  void loadDoubleConstant(Reg to, int64_t bits);
};

}  // namespace tusk::backend
