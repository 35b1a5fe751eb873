#pragma once

#include <span>
#include <vector>

#include "backend/codegen.h"
#include "backend/data_area.h"
#include "backend/machine_ir.h"
#include "backend/x64/assembler.h"
#include "backend/x64/target.h"

namespace tusk::backend {

inline Xbyak::Reg gpr(Reg reg, int bits = 64) {
  return Xbyak::Reg{reg, Xbyak::Operand::REG, bits, bits == 8 && reg >= kRsp && reg <= kRdi};
}
inline Xbyak::Reg64 gpr64(Reg reg) { return Xbyak::Reg64{reg}; }
inline Xbyak::Xmm xmm(Reg reg) { return Xbyak::Xmm{reg - kXmm0}; }
inline int bitsOf(ir::Width width) { return 8 * ir::bytesOf(width); }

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

// A register, or kRegisterCount + the number of a slot.
using Location = uint32_t;

// One of a set of moves that happen at once.
struct Transfer {
  Location to;
  Location from;  // kNone if the source is `constant`.
  const Operand* constant = nullptr;
};

// The rarely taken part of an instruction, which is emitted after all the blocks.
struct SlowPath {
  const Instruction* instruction;
  CodeLabel entry;
  CodeLabel resume{};
  CodeLabel referenceEntry{};  // For a root check that looks through references.
};

// What the emission rules share.
class Emitter {
 public:
  Emitter(Function& function, const Target& target, const Stubs& stubs, const uint8_t* dataAddress);

  Function& function;
  const Target& target;
  const Stubs& stubs;
  Assembler as;
  DataArea data;
  std::vector<SlowPath> slowPaths;

  // The instruction whose address a Memory operand means.
  const Instruction* current = nullptr;
  // How far rsp is below the native frame.
  int pushedBytes = 0;

  int frameBytes() const { return frameBytes_; }
  void dropFrame();

  // `offset` selects a part of an operand that is in memory. A constant goes to the data area.
  Place place(const Operand& operand, int bits = 64, int offset = 0);
  Place place(Location location);
  Place absolute(int64_t address, int bits = 64);
  // Where the frame pointer waits during a PHP call that cannot compute it back.
  Place framePointerSlot() { return place(kRegisterCount + function.slotCount); }
  Location locationOf(Value value, Reg reg) const {
    return reg == kInSlot ? kRegisterCount + function.values[value].slot : reg;
  }
  // Whether overwriting `reg` changes the operand.
  bool dependsOn(const Operand& operand, Reg reg) const;

  enum class FlagUse : bool { MayClobber, Keep };
  void load(Reg to, const Operand& from, FlagUse flags = FlagUse::MayClobber);
  void loadConstant(Reg to, int64_t bits, FlagUse flags = FlagUse::MayClobber);
  // From memory to memory, this goes through `spare`.
  void move(Location to, Location from, Reg spare = kScratch);

  void addTransfer(Location to, Location from);
  void addTransfer(Location to, const Operand& from);
  bool hasTransfers() const { return !transfers_.empty(); }
  void discardTransfers() { transfers_.clear(); }
  void emitTransfers();

  // Directly if the target is near, and else through the data area.
  void call(int64_t address);
  void jump(int64_t address);

  DataArea::Record recordOf(const Instruction& instruction);
  void pushRecord(const uint8_t* record);
  // The stub of the instruction's exit, by record number.
  std::vector<CodeLabel> exitStubs;

 private:
  void storeConstant(Location to, const Operand& constant);
  uint32_t entryOf(const ir::FixedStore& store);
  void orderTransfers(std::span<Transfer> pending);

  int frameBytes_;
  std::vector<Transfer> transfers_;
  std::vector<uint32_t> readers_;       // By location: the pending transfers that read it.
  std::vector<uint32_t> fixedEntries_;  // Their numbers in the data area, by their ids.
  std::vector<uint32_t> entries_;       // Of the record at hand.
};

void emitArithmetic(Emitter& e, const Instruction& instruction);
void emitMemoryUpdate(Emitter& e, const Instruction& instruction);
void emitShift(Emitter& e, const Instruction& instruction);
void emitDivision(Emitter& e, const Instruction& instruction);
void emitDoubleArithmetic(Emitter& e, const Instruction& instruction);
void emitDoubleUnary(Emitter& e, const Instruction& instruction);
// Takes back a checked operation that overwrote a value that its exit needs.
void emitUndo(Emitter& e, const Instruction& instruction);
bool needsUndo(Function& function, const Instruction& instruction);

// Jumps to `target` if the instruction's condition is `outcome`.
void emitJumpIf(Emitter& e, const Instruction& instruction, bool outcome, CodeLabel target);
void emitSetIf(Emitter& e, const Instruction& instruction);
void emitSelect(Emitter& e, const Instruction& instruction);

void emitRefcount(Emitter& e, const Instruction& instruction);
void emitCall(Emitter& e, const Instruction& instruction);
void emitPreservingCall(Emitter& e, const Instruction& instruction);
void emitCallPhp(Emitter& e, const Instruction& instruction);
void emitReturn(Emitter& e, const Instruction& instruction);
void emitTailJump(Emitter& e, const Instruction& instruction);

// The label of the current instruction's exit stub.
CodeLabel deferExit(Emitter& e);
void emitExit(Emitter& e, const Instruction& instruction);
void emitSlowCall(Emitter& e, const Instruction& instruction);
void emitResolve(Emitter& e, const Instruction& instruction);
void emitSlowPath(Emitter& e, const SlowPath& path);

}  // namespace tusk::backend
