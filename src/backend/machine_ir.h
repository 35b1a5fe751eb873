#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/target.h"
#include "ir/unit.h"

// Machine IR: three-address instructions over SSA values, in flat vectors. No processor flags live
// from one instruction to the next, so moves can go between any two.
namespace tusk::backend {

using Value = uint32_t;
using BlockIndex = uint32_t;
inline constexpr uint32_t kNone = UINT32_MAX;

// A time counts from the start of the current block, about one for each instruction.
using Time = uint32_t;
inline constexpr Time kNever = 1 << 30;  // The value is live, but wanted in no register again.
inline constexpr Time kDead = UINT32_MAX;

enum class Opcode : uint8_t {
  Move,
  Load,
  Store,
  Lea,  // Only where operations take memory operands.
  // Without a result, these five update their first input, which is in memory.
  Add,
  Sub,
  And,
  Or,
  Xor,
  Mul,
  MulHigh,
  Div,
  Mod,
  Shl,
  Shr,
  Sar,
  AddChecked,
  SubChecked,
  MulChecked,
  FAdd,
  FSub,
  FMul,
  FDiv,
  FSqrt,
  FAbs,
  IntToDouble,
  DoubleToInt,
  // These four apply their condition to their first two inputs.
  SetIf,
  Select,
  ExitIf,
  Branch,
  // The inputs are the payload and, unless it is known to be counted, the tag.
  Retain,
  ReleaseString,
  Release,
  CheckRoot,
  Call,
  PreservingCall,  // Saves and restores the live registers itself.
  CallPhp,
  SlowCall,
  Resolve,
  Exit,
  Jump,
  Switch,
  Return,
  TailJump,
};

// Where an instruction needs a value.
enum class Demand : uint8_t {
  Register,
  Any,       // A spill slot will do.
  Observed,  // Only a slow path reads it, so a register gains nothing.
};

struct Operand {
  enum class Kind : uint8_t {
    Absent,
    Variable,  // `number` is a Value.
    Constant,  // `number` holds a word or a double's bits.
    Frame,     // The frame pointer plus `number`.
    Thread,    // The thread pointer.
    Memory,    // At the instruction's base + index * scale + `number`.
  };

  Kind kind = Kind::Absent;
  Demand demand = Demand::Any;
  Reg reg = kNowhere;     // Where the allocator has put a variable.
  Reg fixed = kNowhere;   // The register that the instruction moves it to, or gets it from.
  Time nextUse = kNever;  // After this instruction.
  int64_t number = 0;

  static Operand variable(Value value, Demand demand = Demand::Any) {
    return {.kind = Kind::Variable, .demand = demand, .number = value};
  }
  static Operand constant(int64_t bits) { return {.kind = Kind::Constant, .number = bits}; }
  static Operand frame(int64_t offset) {
    return {.kind = Kind::Frame, .reg = offset == 0 ? kFramePointer : kNowhere, .number = offset};
  }

  static Operand thread() { return {.kind = Kind::Thread, .reg = kThreadPointer}; }

  bool isAbsent() const { return kind == Kind::Absent; }
  bool isVariable() const { return kind == Kind::Variable; }
  bool isConstant() const { return kind == Kind::Constant; }
  bool isFrame() const { return kind == Kind::Frame; }
  bool isThread() const { return kind == Kind::Thread; }
  bool isMemory() const { return kind == Kind::Memory; }
  Value value() const { return static_cast<Value>(number); }
  bool dies() const { return nextUse == kDead; }
};

struct Condition {
  enum class Kind : uint8_t {
    Words,
    Doubles,
    AddOverflows,
    SubOverflows,
    MulOverflows,
    StackBelow
  };

  Kind kind = Kind::Words;
  ir::Cond cond = ir::Cond::Eq;  // For doubles: Eq, Gt or Ge, none of which holds for NaN.
  bool negated = false;
};

inline bool testsBits(ir::Cond cond) {
  return cond == ir::Cond::NoBits || cond == ir::Cond::AnyBits;
}

// A run of one of a Function's vectors.
struct Range {
  uint32_t first = 0;
  uint32_t count = 0;

  template <typename Vector>
  auto of(Vector& items) const {
    return std::span{items.data() + first, count};
  }
};

struct Instruction {
  Opcode op = Opcode::Move;
  ir::Width width = ir::Width::Bits64;
  Condition condition;
  uint8_t scale = 1;
  // The operands, in this order.
  uint8_t resultCount = 0;
  uint8_t addressCount = 0;  // 2, for the base and the index, if an input is in memory.
  uint32_t inputCount = 0;
  uint32_t observedCount = 0;  // The values of the state.
  uint32_t firstOperand = 0;
  uint32_t state = kNone;
  uint32_t origin = 0;
  RegisterSet clobbers = 0;
  RegisterSet live = 0;  // What a slow path or a PreservingCall must keep.
  Range moves;           // Run in order before the instruction; on a Jump, all at once.
  int64_t imm = 0;

  bool commutes() const {
    using enum Opcode;
    return op == Add || op == And || op == Or || op == Xor || op == Mul || op == AddChecked ||
           op == MulChecked || op == FAdd || op == FMul;
  }
  // Whether the result is written before the slow path reads the observed values.
  bool writesBeforeSlowPath() const {
    using enum Opcode;
    return op == AddChecked || op == SubChecked || op == MulChecked || op == Resolve;
  }
};

// A copy, spill or reload of one value.
struct Move {
  Value value;
  Reg to;
  Reg from;
};

// A word of a state: one of the instruction's observed operands, plus a constant.
struct Term {
  static constexpr int32_t kZero = -1, kFrame = -2, kThread = -3;
  // Each of the state's virtuals has two words, from here downwards.
  static constexpr int32_t kFirstVirtual = -4;

  int32_t operand;
  int64_t addend;
};

// A store's address and value, or a retain's payload and tag.
struct StateEntry {
  Term first;
  Term second;
  ir::Width width;
};

struct State {
  uint64_t token;
  Range entries;  // The stores come first.
  uint32_t storeCount;
  std::span<const ir::FixedStore* const> fixedStores;
  Range virtuals;
};

struct LiveValue {
  Value value;
  Time nextUse;
};

struct Block {
  Range instructions;
  Range params;  // Of operands.
  Range successors;
  Range predecessors;     // Distinct, and in order.
  Range liveIn;           // Without the parameters.
  uint32_t loop = kNone;  // The innermost one.
  double weight = 1;
  bool cold = false;
};

struct Loop {
  BlockIndex header;
  uint32_t parent = kNone;
  uint32_t depth = 1;
  bool innermost = true;
  // Over the blocks that run in a good share of the iterations.
  RegisterSet clobbers = 0;
  int pressure[2] = {};  // The most words and doubles that are live at once.
};

struct ValueInfo {
  bool isDouble = false;
  Reg hint = kNowhere;           // The register that an instruction will want it in.
  uint8_t significantBytes = 8;  // Those above them are 0.
  bool spilled = false;
  bool storedAtDefinition = false;  // If so, the moves to its slot are left out.
  uint32_t slot = kNone;
  BlockIndex block = 0;
  Value passedTo = kNone;   // A block parameter that it becomes.
  RegisterSet crossed = 0;  // Clobbered on a hot path while it is live.
};

struct Function {
  std::vector<Block> blocks;       // In reverse post-order.
  std::vector<BlockIndex> layout;  // The order of the code.
  std::vector<BlockIndex> edges;
  std::vector<Loop> loops;  // Each comes before its parent.
  std::vector<Instruction> instructions;
  std::vector<Operand> operands;
  std::vector<ValueInfo> values;
  std::vector<State> states;
  std::vector<const ir::Instr*> virtuals;
  std::vector<StateEntry> stateEntries;
  std::vector<LiveValue> liveValues;
  std::vector<Move> moves;
  uint32_t fixedStoreCount = 0;
  uint32_t slotCount = 0;
  RegisterSet wordRegisters = kWordRegisters;  // Without those that are pinned.

  RegisterSet registersFor(const ValueInfo& value) const {
    return value.isDouble ? kDoubleRegisters : wordRegisters;
  }

  std::span<Instruction> body(const Block& block) { return block.instructions.of(instructions); }
  Instruction& terminator(const Block& block) { return body(block).back(); }
  std::span<Operand> params(const Block& block) { return block.params.of(operands); }
  std::span<BlockIndex> successors(const Block& block) { return block.successors.of(edges); }
  std::span<BlockIndex> predecessors(const Block& block) { return block.predecessors.of(edges); }
  std::span<LiveValue> liveIn(const Block& block) { return block.liveIn.of(liveValues); }
  bool isLoopHeader(BlockIndex index) const {
    return blocks[index].loop != kNone && loops[blocks[index].loop].header == index;
  }

  std::span<Operand> results(const Instruction& i) { return slice(i, 0, i.resultCount); }
  std::span<Operand> address(const Instruction& i) {
    return slice(i, i.resultCount, i.addressCount);
  }
  std::span<Operand> inputs(const Instruction& i) {
    return slice(i, i.resultCount + i.addressCount, i.inputCount);
  }
  std::span<Operand> observed(const Instruction& i) {
    return slice(i, i.resultCount + i.addressCount + i.inputCount, i.observedCount);
  }
  // The address, the inputs and the observed values.
  std::span<Operand> uses(const Instruction& i) {
    return slice(i, i.resultCount, i.addressCount + i.inputCount + i.observedCount);
  }

  bool isRedundant(const Move& move) const {
    return move.to == kInSlot && values[move.value].storedAtDefinition;
  }

 private:
  std::span<Operand> slice(const Instruction& i, uint32_t start, uint32_t count) {
    return {operands.data() + i.firstOperand + start, count};
  }
};

}  // namespace tusk::backend
