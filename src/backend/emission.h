#pragma once

#include <span>
#include <vector>

#include "backend/code_layout.h"
#include "backend/codegen.h"
#include "backend/data_area.h"
#include "backend/machine_ir.h"

namespace tusk::backend {

inline int bitsOf(ir::Width width) { return 8 * ir::bytesOf(width); }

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

// The part of a target's Emitter that knows no encoding: parallel moves, and sync records.
class Emission {
 public:
  Emission(Function& function, const Target& target, const Stubs& stubs, const uint8_t* dataAddress,
           int frameBytes);
  Emission(const Emission&) = delete;
  virtual ~Emission() = default;

  Function& function;
  const Target& target;
  const Stubs& stubs;
  DataArea data;
  std::vector<SlowPath> slowPaths;
  // The stub of an instruction's exit, by record number.
  std::vector<CodeLabel> exitStubs;

  // The instruction whose address a Memory operand means.
  const Instruction* current = nullptr;
  // How far the stack pointer is below the native frame.
  int pushedBytes = 0;

  int frameBytes() const { return frameBytes_; }
  virtual void enterFrame() = 0;
  virtual void dropFrame() = 0;

  Location locationOf(Value value, Reg reg) const {
    return reg == kInSlot ? kRegisterCount + function.values[value].slot : reg;
  }
  // Where the frame pointer waits during a PHP call that cannot compute it back.
  Location framePointerSlot() const { return kRegisterCount + function.slotCount; }
  // From the stack pointer.
  int offsetOfSlot(Location location) const {
    return pushedBytes +
           kWordBytes * static_cast<int>(kWordsBelowSlots + location - kRegisterCount);
  }
  // Whether overwriting `reg` changes the operand.
  bool dependsOn(const Operand& operand, Reg reg) const;

  // From memory to memory, this goes through `spare`.
  void move(Location to, Location from, Reg spare = kScratch);
  // Of an operand that is no variable.
  virtual void storeConstant(Location to, const Operand& constant) = 0;

  void addTransfer(Location to, Location from);
  void addTransfer(Location to, const Operand& from);
  bool hasTransfers() const { return !transfers_.empty(); }
  void discardTransfers() { transfers_.clear(); }
  void emitTransfers();
  // To and from their fixed registers.
  void passInputs(const Instruction& instruction);
  void takeResults(const Instruction& instruction);

  DataArea::Record recordOf(const Instruction& instruction);
  // Hands a stub the offset of its record from Stubs::exit.
  virtual void passRecord(int32_t offset) = 0;

 protected:
  static constexpr int kWordBytes = 8;

  // What a function asks of its native frame.
  struct FrameNeeds {
    explicit FrameNeeds(Function& function);

    int words;
    bool calls = false;  // In the stack's alignment as it is.
  };

  // The two differ, and one of them is a register.
  virtual void copy(Location to, Location from) = 0;

 private:
  uint32_t entryOf(const ir::FixedStore& store);
  void orderTransfers(std::span<Transfer> pending);

  int frameBytes_;
  std::vector<Transfer> transfers_;
  std::vector<uint32_t> readers_;       // By location: the pending transfers that read it.
  std::vector<uint32_t> fixedEntries_;  // Their numbers in the data area, by their ids.
  std::vector<uint32_t> entries_;       // Of the record at hand.
};

}  // namespace tusk::backend
