#include "backend/selection.h"

#include <algorithm>
#include <utility>

namespace tusk::backend {
namespace {

using ir::Op;

int64_t wrappingAdd(int64_t a, int64_t b) { return static_cast<uint64_t>(a) + b; }

}  // namespace

Opcode opcodeOf(Op op) {
  // clang-format off
  switch (op) {
    case Op::Add: return Opcode::Add;
    case Op::Sub: return Opcode::Sub;
    case Op::Mul: return Opcode::Mul;
    case Op::And: return Opcode::And;
    case Op::Or: return Opcode::Or;
    case Op::Xor: return Opcode::Xor;
    case Op::Shl: return Opcode::Shl;
    case Op::Shr: return Opcode::Shr;
    case Op::Sar: return Opcode::Sar;
    case Op::AddChecked: return Opcode::AddChecked;
    case Op::SubChecked: return Opcode::SubChecked;
    case Op::MulChecked: return Opcode::MulChecked;
    case Op::FAdd: return Opcode::FAdd;
    case Op::FSub: return Opcode::FSub;
    case Op::FMul: return Opcode::FMul;
    default: return Opcode::FDiv;
  }
  // clang-format on
}

int64_t addendOf(const ir::Instr& instr) {
  if (instr.is(Op::Add)) return instr.args[1]->imm;
  return instr.is(Op::Sub) ? -static_cast<uint64_t>(instr.args[1]->imm) : 0;
}

bool addsConstant(const ir::Instr* value) {
  return (value->is(Op::Add) || value->is(Op::Sub)) && value->args[1]->isConst();
}

bool fitsDisplacement(int64_t value) { return value >= INT32_MIN && value <= INT32_MAX - 8; }

std::optional<int64_t> frameOffsetOf(const ir::Instr* value) {
  constexpr int kDeepestChain = 4;  // Keeps selection linear on long chains of additions.
  int64_t offset = 0;
  for (int depth = 0; depth < kDeepestChain && addsConstant(value); ++depth) {
    offset = wrappingAdd(offset, addendOf(*value));
    value = value->args[0];
  }
  if (value->is(Op::FramePointer) && offset > INT32_MIN && offset <= INT32_MAX) return offset;
  return std::nullopt;
}

int64_t signExtend(int64_t value, ir::Width width) {
  const int unused = 64 - 8 * ir::bytesOf(width);
  return (value << unused) >> unused;
}

Selection::Selection(Function& function, const Target& target, std::vector<Usage> usage)
    : function{function},
      target{target},
      usage_{std::move(usage)},
      valueOf_(usage_.size(), kNone),
      indexInState_(usage_.size()) {}

bool Selection::isCheapToSink(const ir::Instr* value) const {
  return value->block == current_->block || current_->block->cold ||
         current_->block->weight <= value->block->weight;
}

bool Selection::loadsAsDouble(const ir::Instr* value) const {
  return value->is(Op::Load) && value->width == ir::Width::Bits64 && usage(value).asDouble != 0 &&
         usage(value).asDouble == usage(value).count;
}

const ir::Instr* Selection::skipFreeConversion(const ir::Instr* value) const {
  return value->is(Op::BitsToDouble) && loadsAsDouble(value->args[0]) ? value->args[0] : value;
}

const ir::Instr* Selection::foldableLoad(const ir::Instr* value) const {
  const ir::Instr* load = skipFreeConversion(value);
  const bool foldable = load->is(Op::Load) && hasOneUse(value) && hasOneUse(load) &&
                        !isRequested(load) && usage(load).epoch == usage(current_).epoch;
  return foldable ? load : nullptr;
}

const ir::Instr* Selection::foldableWordLoad(const ir::Instr* value) const {
  const ir::Instr* load = foldableLoad(value);
  return load != nullptr && load->width == ir::Width::Bits64 ? load : nullptr;
}

Value Selection::valueOf(const ir::Instr* value) {
  value = skipFreeConversion(value);
  Value& known = valueOf_[value->id];
  if (known != kNone) return known;
  known = temporary(value->rep == ir::Rep::Double || loadsAsDouble(value)).value();
  if (value->is(Op::Load) && value->width != ir::Width::Signed32)
    function.values[known].significantBytes = ir::bytesOf(value->width);
  return known;
}

Operand Selection::temporary(bool isDouble) {
  function.values.push_back({.isDouble = isDouble});
  return Operand::variable(function.values.size() - 1);
}

Operand Selection::anywhere(const ir::Instr* value) {
  if (isConstant(value)) return Operand::constant(value->imm);
  if (const auto offset = frameOffsetOf(value)) return Operand::frame(*offset);
  if (value->is(Op::ThreadPointer)) return Operand::thread();
  return Operand::variable(valueOf(value));
}

Operand Selection::inRegister(Operand operand, bool isDouble) {
  if (operand.reg == kFramePointer || operand.isThread()) return operand;
  if (!operand.isVariable()) {
    const Operand copy = temporary(isDouble);
    emit(Opcode::Move, copy, {operand});
    operand = copy;
  }
  operand.demand = Demand::Register;
  return operand;
}

Operand Selection::inRegister(const ir::Instr* value) {
  return inRegister(anywhere(value), value->rep == ir::Rep::Double);
}

Operand Selection::registerOrSlot(const ir::Instr* value) {
  const Operand operand = anywhere(value);
  if (Target::kHasMemoryOperands && operand.isVariable()) return operand;
  return inRegister(operand, value->rep == ir::Rep::Double);
}

Operand Selection::immediate(int64_t constant) {
  const Operand operand = Operand::constant(constant);
  return Target::takesImmediate(constant) ? operand : inRegister(operand);
}

Operand Selection::source(const ir::Instr* value, bool mayFoldLoad) {
  if (value->isConst()) return immediate(value->imm);
  if (value->is(Op::ConstDouble)) return Operand::constant(value->imm);  // Read from the data area.
  const ir::Instr* load =
      Target::kHasMemoryOperands && mayFoldLoad ? foldableWordLoad(value) : nullptr;
  return load != nullptr ? memoryOf(*load) : registerOrSlot(value);
}

Operand Selection::stored(const ir::Instr* value, ir::Width width) {
  return isConstant(value) ? immediate(signExtend(value->imm, width)) : inRegister(value);
}

AddressPattern Selection::matchAddress(const ir::Instr& access) const {
  const ir::Instr* base = access.args[0];
  int64_t offset = access.imm;
  const auto onlyAddresses = [&](const ir::Instr* value) {
    return usage(value).asAddress == usage(value).count;
  };
  if (!fitsDisplacement(offset)) return {.base = base, .displacement = offset};
  if (const auto inFrame = frameOffsetOf(base); inFrame && fitsDisplacement(*inFrame + offset)) {
    while (!base->is(Op::FramePointer)) base = base->args[0];
    return {.base = base, .displacement = *inFrame + offset};
  }
  if (!onlyAddresses(base)) return {.base = base, .displacement = offset};
  if (addsConstant(base) && fitsDisplacement(wrappingAdd(offset, addendOf(*base)))) {
    offset += addendOf(*base);
    base = base->args[0];
    if (!hasOneUse(base)) return {.base = base, .displacement = offset};
  }
  const AddressPattern plain{.base = base, .displacement = offset};
  if (!base->is(Op::Add) || !isCheapToSink(base)) return plain;
  return matchSum(*this, *base, offset, access.width).value_or(plain);
}

Operand Selection::memory(AddressPattern address) {
  Operand base;
  Operand index;
  if (address.index != nullptr) index = inRegister(address.index);
  if (address.base->isConst()) {
    const int64_t absolute = wrappingAdd(address.base->imm, address.displacement);
    const bool direct = target.canAddress(absolute, !index.isAbsent());
    address.displacement = direct ? absolute : 0;
    if (!direct) base = inRegister(Operand::constant(absolute));
  } else if (fitsDisplacement(address.displacement)) {
    base = inRegister(address.base);
  } else {
    base = inRegister(address.base);
    index = inRegister(Operand::constant(std::exchange(address.displacement, 0)));
  }
  base_ = base;
  index_ = index;
  scale_ = address.scale;
  return {.kind = Operand::Kind::Memory, .number = address.displacement};
}

Instruction& Selection::emit(Opcode op, std::span<const Operand> results,
                             std::span<const Operand> inputs) {
  std::vector<Operand>& operands = function.operands;
  Instruction& instruction = function.instructions.emplace_back();
  instruction.op = op;
  instruction.origin = current_->origin;
  instruction.firstOperand = operands.size();
  instruction.resultCount = results.size();
  instruction.inputCount = inputs.size();
  for (const Operand& result : results) operands.push_back(result);
  if (std::ranges::any_of(inputs, &Operand::isMemory)) {
    instruction.addressCount = 2;
    instruction.scale = scale_;
    operands.push_back(base_);
    operands.push_back(index_);
  }
  for (const Operand& input : inputs) operands.push_back(input);
  return instruction;
}

Operand Selection::compute(Opcode op, std::initializer_list<Operand> inputs) {
  const Operand result = temporary();
  emit(op, result, inputs);
  return result;
}

Term Selection::termOf(const ir::Instr* value, int64_t addend) {
  while (isOffsetOfOperand(*value) && (!usage(value).live || frameOffsetOf(value))) {
    addend = wrappingAdd(addend, addendOf(*value));
    value = value->args[0];
  }
  if (isConstant(value)) return {Term::kZero, wrappingAdd(addend, value->imm)};
  if (value->is(Op::FramePointer)) return {Term::kFrame, addend};
  if (value->is(Op::ThreadPointer)) return {Term::kThread, addend};
  if (const ir::Instr* whole = ir::virtualOf(value)) {
    Range& known = function.states.back().virtuals;
    const std::span earlier = known.of(function.virtuals);
    const auto number = static_cast<uint32_t>(std::ranges::find(earlier, whole) - earlier.begin());
    if (number == earlier.size()) {
      function.virtuals.push_back(whole);
      ++known.count;
    }
    return {Term::kFirstVirtual - static_cast<int32_t>(2 * number + (value != whole)), addend};
  }
  const Value variable = valueOf(value);
  uint32_t& index = indexInState_[value->id];
  if (index >= stateValues_.size() || stateValues_[index] != variable) {
    index = stateValues_.size();
    stateValues_.push_back(variable);
  }
  return {static_cast<int32_t>(index), addend};
}

void Selection::lowerState(const ir::State& state) {
  std::vector<StateEntry>& entries = function.stateEntries;
  const auto storeCount = static_cast<uint32_t>(state.stores.size());
  const Range range{static_cast<uint32_t>(entries.size()),
                    storeCount + static_cast<uint32_t>(state.retains.size())};
  function.states.push_back({state.token,
                             range,
                             storeCount,
                             state.fixedStores,
                             {static_cast<uint32_t>(function.virtuals.size()), 0}});
  stateValues_.clear();
  for (const ir::Writeback& store : state.stores) {
    entries.push_back({termOf(store.base, store.offset), termOf(store.value, 0), store.width});
  }
  for (const ir::PendingRetain& retain : state.retains) {
    entries.push_back({termOf(retain.payload, 0), termOf(retain.tag, 0), ir::Width::Bits64});
  }
}

void Selection::attachState(Instruction& instruction) {
  if (current_->state != lastState_) lowerState(*current_->state);
  lastState_ = current_->state;
  instruction.state = function.states.size() - 1;
  instruction.observedCount = stateValues_.size();
  for (Value value : stateValues_) {
    function.operands.push_back(Operand::variable(value, Demand::Observed));
  }
}

}  // namespace tusk::backend
