#include "backend/x64/emitter.h"

#include <algorithm>

namespace tusk::backend {
namespace {

using Xbyak::util::rsp;

constexpr int kWordBytes = 8;

int computeFrameBytes(Function& f) {
  bool calls = false;
  bool savesFramePointer = false;
  for (const Instruction& instruction : f.instructions) {
    calls |= instruction.op == Opcode::Call || instruction.op == Opcode::CallPhp;
    savesFramePointer |= instruction.op == Opcode::CallPhp && !f.inputs(instruction)[1].isFrame();
  }
  // With the return address, an odd number of words aligns the stack for a call.
  return kWordBytes * ((f.slotCount + savesFramePointer) | calls);
}

const void* asPointer(int64_t address) { return reinterpret_cast<const void*>(address); }

}  // namespace

Emitter::Emitter(Function& function, const Target& target, const Stubs& stubs,
                 const uint8_t* dataAddress)
    : function{function},
      target{target},
      stubs{stubs},
      as{256 + 12 * function.instructions.size()},
      data{dataAddress},
      frameBytes_{computeFrameBytes(function)},
      readers_(kRegisterCount + function.slotCount),
      fixedEntries_(function.fixedStoreCount, kNone) {
  slowPaths.reserve(function.instructions.size() / 2);
}

void Emitter::dropFrame() {
  if (frameBytes_ != 0) as.add(rsp, frameBytes_);
}

Place Emitter::absolute(int64_t address, int bits) {
  if (target.isNear(address)) return {bits, as, asPointer(address)};
  return {bits, Xbyak::RegExp{static_cast<size_t>(address)}};
}

Place Emitter::place(Location location) {
  if (location >= kRegisterCount) {
    return {64, rsp + (pushedBytes + kWordBytes * (location - kRegisterCount))};
  }
  return Place{isXmm(location) ? xmm(location) : gpr(location)};
}

Place Emitter::place(const Operand& operand, int bits, int offset) {
  if (isXmm(operand.reg)) return Place{xmm(operand.reg)};
  if (isRegister(operand.reg)) return Place{gpr(operand.reg, bits)};
  if (operand.isConstant()) return {bits, as, data.constant(operand.number)};
  if (operand.isVariable()) {
    return {bits,
            rsp + (pushedBytes + kWordBytes * function.values[operand.value()].slot + offset)};
  }
  const std::span address = function.address(*current);
  const Operand& base = address[0];
  const Operand& index = address[1];
  const int64_t displacement = operand.number + offset;
  if (base.isAbsent() && index.isAbsent()) return absolute(displacement, bits);
  if (index.isAbsent()) return {bits, gpr64(base.reg) + displacement};
  const Xbyak::RegExp scaled = gpr64(index.reg) * current->scale + displacement;
  return {bits, base.isAbsent() ? scaled : gpr64(base.reg) + scaled};
}

bool Emitter::dependsOn(const Operand& operand, Reg reg) const {
  if (!operand.isMemory()) return operand.reg == reg;
  const std::span address = function.address(*current);
  return address[0].reg == reg || address[1].reg == reg;
}

void Emitter::loadConstant(Reg to, int64_t bits, FlagUse flags) {
  if (isXmm(to)) {
    if (bits == 0) return as.xorps(xmm(to), xmm(to));
    return as.movsd(xmm(to), *place(Operand::constant(bits)));
  }
  if (bits == 0 && flags == FlagUse::MayClobber) return as.xor_(gpr(to, 32), gpr(to, 32));
  if (static_cast<uint64_t>(bits) > UINT32_MAX && !fitsInt32(bits) && target.isNear(bits)) {
    return as.lea(gpr(to), absolute(bits).address());
  }
  as.mov(gpr(to), bits);
}

void Emitter::load(Reg to, const Operand& from, FlagUse flags) {
  if (isRegister(from.reg)) return move(to, from.reg);
  if (from.isConstant()) return loadConstant(to, from.number, flags);
  if (from.isFrame()) return as.lea(gpr(to), as.ptr[gpr64(kFramePointer) + from.number]);
  if (isXmm(to)) return as.movsd(xmm(to), *place(from));
  as.mov(gpr(to), *place(from));
}

void Emitter::move(Location to, Location from, Reg spare) {
  if (to == from) return;
  if (to >= kRegisterCount && from >= kRegisterCount) {
    move(spare, from);
    move(to, spare);
  } else if (to >= kRegisterCount) {
    isXmm(from) ? as.movsd(place(to).address(), xmm(from)) : as.mov(*place(to), gpr(from));
  } else if (from >= kRegisterCount) {
    isXmm(to) ? as.movsd(xmm(to), *place(from)) : as.mov(gpr(to), *place(from));
  } else if (isXmm(to)) {
    isXmm(from) ? as.movaps(xmm(to), xmm(from)) : as.movq(xmm(to), gpr64(from));
  } else {
    isXmm(from) ? as.movq(gpr64(to), xmm(from)) : as.mov(gpr(to), gpr(from));
  }
}

void Emitter::addTransfer(Location to, Location from) {
  if (to != from) transfers_.push_back({to, from});
}

void Emitter::addTransfer(Location to, const Operand& from) {
  if (from.isVariable()) return addTransfer(to, locationOf(from.value(), from.reg));
  transfers_.push_back({to, kNone, &from});
}

void Emitter::storeConstant(Location to, const Operand& constant) {
  if (to < kRegisterCount) return load(to, constant);
  if (constant.isConstant() && fitsInt32(constant.number))
    return as.mov(*place(to), constant.number);
  load(kScratch, constant);
  move(to, kScratch);
}

// Emits each move once nothing else needs its destination. What then remains are cycles, and one of
// those is opened by parking a source in a scratch register.
void Emitter::orderTransfers(std::span<Transfer> pending) {
  for (const Transfer& transfer : pending) ++readers_[transfer.from];
  while (!pending.empty()) {
    const Reg spare = readers_[kScratch] == 0 ? kScratch : kDoubleScratch;
    size_t blocked = 0;
    for (const Transfer& transfer : pending) {
      if (readers_[transfer.to] != 0) {
        pending[blocked++] = transfer;
      } else {
        move(transfer.to, transfer.from, spare);
        --readers_[transfer.from];
      }
    }
    if (blocked == pending.size()) {
      Location& source = pending[0].from;
      const Reg parking = source < kRegisterCount && isXmm(source) ? kDoubleScratch : kScratch;
      move(parking, source);
      --readers_[source];
      source = parking;
      ++readers_[source];
    }
    pending = pending.first(blocked);
  }
}

void Emitter::emitTransfers() {
  const auto constants =
      std::ranges::partition(transfers_, [](const Transfer& t) { return t.from != kNone; });
  orderTransfers({transfers_.begin(), constants.begin()});
  for (const Transfer& transfer : constants) storeConstant(transfer.to, *transfer.constant);
  transfers_.clear();
}

void Emitter::call(int64_t address) {
  if (target.isNear(address)) return as.callTo(asPointer(address));
  as.call(*place(Operand::constant(address)));
}

void Emitter::jump(int64_t address) {
  if (target.isNear(address)) return as.jumpTo(asPointer(address));
  as.jmp(*place(Operand::constant(address)));
}

uint32_t Emitter::entryOf(const ir::FixedStore& store) {
  const auto wordOf = [](const ir::Instr* value) -> uint16_t {
    if (value->is(ir::Op::FramePointer)) return kFramePointer;
    return value->is(ir::Op::ThreadPointer) ? kThreadPointer : kZeroWord;
  };
  uint32_t& number = fixedEntries_[store.id];
  if (number == kNone) {
    number = data.numberOf({{store.base->imm + store.offset, store.value->imm},
                            {wordOf(store.base), wordOf(store.value)},
                            static_cast<uint8_t>(ir::bytesOf(store.width))});
  }
  return number;
}

DataArea::Record Emitter::recordOf(const Instruction& instruction) {
  const auto wordOf = [&](const Operand& operand) -> uint16_t {
    if (operand.isThread()) return kThreadPointer;
    if (!operand.isVariable()) return operand.isFrame() ? kFramePointer : kZeroWord;
    if (operand.reg != kInSlot) return operand.reg;
    return kFirstSlotWord + function.values[operand.value()].slot;
  };
  const std::span observed = function.observed(instruction);
  const auto wordOfTerm = [&](const Term& term) -> uint16_t {
    if (term.operand >= 0) return wordOf(observed[term.operand]);
    if (term.operand <= Term::kFirstVirtual)
      return kFirstVirtualWord + Term::kFirstVirtual - term.operand;
    if (term.operand == Term::kThread) return kThreadPointer;
    return term.operand == Term::kFrame ? kFramePointer : kZeroWord;
  };

  const State& state = function.states[instruction.state];
  const auto add = [&](std::span<const StateEntry> entries) {
    for (const StateEntry& entry : entries) {
      entries_.push_back(data.numberOf({{entry.first.addend, entry.second.addend},
                                        {wordOfTerm(entry.first), wordOfTerm(entry.second)},
                                        static_cast<uint8_t>(ir::bytesOf(entry.width))}));
    }
  };
  const std::span entries = state.entries.of(function.stateEntries);
  entries_.clear();
  add(entries.first(state.storeCount));
  for (const ir::FixedStore* store : state.fixedStores) entries_.push_back(entryOf(*store));
  const SyncRecord header{state.token, static_cast<uint16_t>(frameBytes_),
                          static_cast<uint16_t>(entries_.size()),
                          static_cast<uint16_t>(entries.size() - state.storeCount),
                          static_cast<uint16_t>(state.virtuals.count)};
  add(entries.subspan(state.storeCount));
  for (const ir::Instr* each : state.virtuals.of(function.virtuals)) {
    std::array<int64_t, 2 * kEntriesOfVirtual> words{each->imm};
    std::ranges::transform(each->args, words.begin() + 1, &ir::Instr::imm);
    for (size_t i = 0; i < words.size(); i += 2)
      entries_.push_back(data.numberOf({.addends = {words[i], words[i + 1]}}));
  }
  if (instruction.op == Opcode::SlowCall || instruction.op == Opcode::Resolve) {
    PlainEntry pair{.addends = {instruction.imm}};
    size_t half = 1;
    for (const Operand& argument : function.inputs(instruction)) {
      if (half == 0) entries_.push_back(data.numberOf(std::exchange(pair, {})));
      pair.words[half] = wordOf(argument);
      pair.addends[half] = argument.isVariable() ? 0 : argument.number;
      half ^= 1;
    }
    entries_.push_back(data.numberOf(pair));
  }
  return data.record(header, entries_);
}

void Emitter::pushRecord(const uint8_t* record) {
  as.push(as.dword, static_cast<uint32_t>(record - static_cast<const uint8_t*>(stubs.exit)));
}

}  // namespace tusk::backend
