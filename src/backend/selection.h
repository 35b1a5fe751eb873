#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "backend/machine_ir.h"
#include "backend/target.h"
#include "backend/usage.h"
#include "ir/unit.h"

namespace tusk::backend {

// An address whose parts are still IR values.
struct AddressPattern {
  const ir::Instr* base = nullptr;
  const ir::Instr* index = nullptr;
  uint8_t scale = 1;
  int64_t displacement = 0;
};

// What the selection rules share. Rules run from the last instruction to the first, and asking for
// a value as an operand is what makes its own rule run later; a value that is folded into all its
// users is thus never computed.
class Selection {
 public:
  Selection(Function& function, const Target& target, std::vector<Usage> usage);

  Function& function;
  const Target& target;

  // Names the instruction whose rule is about to run.
  void setCurrent(const ir::Instr& instr) { current_ = &instr; }

  const Usage& usage(const ir::Instr* value) const { return usage_[value->id]; }
  bool isRequested(const ir::Instr* value) const { return valueOf_[value->id] != kNone; }
  bool hasOneUse(const ir::Instr* value) const {
    return usage(value).count == 1 && !usage(value).observed;
  }
  // Whether computing the value here, in place of where it stands, is no more frequent.
  bool isCheapToSink(const ir::Instr* value) const;
  // The Load that yields `value`, if the current instruction can do that load in its place.
  const ir::Instr* foldableLoad(const ir::Instr* value) const;
  const ir::Instr* foldableWordLoad(const ir::Instr* value) const;
  // Whether a Load of a word goes straight to a register for doubles, as only BitsToDouble uses it.
  bool loadsAsDouble(const ir::Instr* value) const;

  Operand result(const ir::Instr* value) { return Operand::variable(valueOf(value)); }
  Operand temporary(bool isDouble = false);
  // A constant, a frame address, or a variable wherever it is.
  Operand anywhere(const ir::Instr* value);
  Operand inRegister(const ir::Instr* value);
  Operand inRegister(Operand operand, bool isDouble = false);
  // A slot only if an operation can read it there.
  Operand registerOrSlot(const ir::Instr* value);
  // The constant itself if an instruction can take it, and else a register that holds it.
  Operand immediate(int64_t constant);
  // The best second operand of a 64-bit operation: an immediate, memory, a slot or a register.
  Operand source(const ir::Instr* value, bool mayFoldLoad = true);
  Operand stored(const ir::Instr* value, ir::Width width);

  // At most one of these may be made for each instruction.
  Operand memory(AddressPattern address);
  Operand memoryOf(const ir::Instr& access) { return memory(matchAddress(access)); }

  Instruction& emit(Opcode op, std::span<const Operand> results, std::span<const Operand> inputs);
  Instruction& emit(Opcode op, Operand result, std::initializer_list<Operand> inputs) {
    return emit(op, std::span{&result, 1}, inputs);
  }
  Instruction& emit(Opcode op, std::initializer_list<Operand> inputs) {
    return emit(op, std::span<const Operand>{}, inputs);
  }
  // Emits into a new temporary, and returns that.
  Operand compute(Opcode op, std::initializer_list<Operand> inputs);
  // Gives the current instruction's State to `instruction`, which was emitted last.
  void attachState(Instruction& instruction);

 private:
  AddressPattern matchAddress(const ir::Instr& access) const;
  Value valueOf(const ir::Instr* value);
  const ir::Instr* skipFreeConversion(const ir::Instr* value) const;
  Term termOf(const ir::Instr* value, int64_t addend);
  void lowerState(const ir::State& state);

  std::vector<Usage> usage_;
  std::vector<Value> valueOf_;
  const ir::Instr* current_ = nullptr;
  Operand base_;
  Operand index_;
  uint8_t scale_ = 1;

  const ir::State* lastState_ = nullptr;
  std::vector<Value> stateValues_;
  std::vector<uint32_t> indexInState_;  // By IR id; valid only where stateValues_ agrees.
};

inline bool isConstant(const ir::Instr* value) {
  return value->isConst() || value->is(ir::Op::ConstDouble);
}
// Of arithmetic on two operands, other than a division of words.
Opcode opcodeOf(ir::Op op);
bool addsConstant(const ir::Instr* value);
// What a value for which isOffsetOfOperand() holds adds to its operand.
int64_t addendOf(const ir::Instr& instr);
// Leaves room to address a part of the word.
bool fitsDisplacement(int64_t value);
// If the value is the frame pointer plus a 32-bit constant, that constant.
std::optional<int64_t> frameOffsetOf(const ir::Instr* value);
int64_t signExtend(int64_t value, ir::Width width);

struct Test {
  Condition condition;
  ir::Width width;
  Operand left;
  Operand right;
};

// Tests whether `value` is not 0, by doing its comparison again if it is one.
Test selectTest(Selection& s, const ir::Instr* value);
void selectComparison(Selection& s, const ir::Instr& instr);
Instruction& applyTest(Instruction& instruction, const Test& test);
void selectDivision(Selection& s, const ir::Instr& instr);

// The target's rules.

void selectArithmetic(Selection& s, const ir::Instr& instr);
void selectHardwareDivision(Selection& s, const ir::Instr& instr);
// The upper word of a signed product.
Operand selectHighProduct(Selection& s, Operand value, int64_t factor);
// The address `add` + `offset` with an index, if an access of that width gains by it.
std::optional<AddressPattern> matchSum(const Selection& s, const ir::Instr& add, int64_t offset,
                                       ir::Width width);
// Load, operate and store as one instruction. Only with Target::kHasMemoryOperands.
bool selectUpdateInPlace(Selection& s, const ir::Instr& store);

}  // namespace tusk::backend
