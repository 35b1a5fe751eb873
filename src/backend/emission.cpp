#include "backend/emission.h"

#include <algorithm>
#include <array>
#include <utility>

namespace tusk::backend {

Emission::FrameNeeds::FrameNeeds(Function& f) {
  bool savesFramePointer = false;
  for (const Instruction& instruction : f.instructions) {
    calls |= instruction.op == Opcode::Call || instruction.op == Opcode::CallPhp;
    savesFramePointer |= instruction.op == Opcode::CallPhp && !f.inputs(instruction)[1].isFrame();
  }
  words = static_cast<int>(kWordsBelowSlots + f.slotCount + savesFramePointer);
}

Emission::Emission(Function& function, const Target& target, const Stubs& stubs,
                   const uint8_t* dataAddress, int frameBytes)
    : function{function},
      target{target},
      stubs{stubs},
      data{dataAddress},
      frameBytes_{frameBytes},
      readers_(kRegisterCount + function.slotCount),
      fixedEntries_(function.fixedStoreCount, kNone) {
  slowPaths.reserve(function.instructions.size() / 2);
}

bool Emission::dependsOn(const Operand& operand, Reg reg) const {
  if (!operand.isMemory()) return operand.reg == reg;
  const std::span address = function.address(*current);
  return address[0].reg == reg || address[1].reg == reg;
}

void Emission::move(Location to, Location from, Reg spare) {
  if (to == from) return;
  if (to >= kRegisterCount && from >= kRegisterCount) copy(spare, std::exchange(from, spare));
  copy(to, from);
}

void Emission::addTransfer(Location to, Location from) {
  if (to != from) transfers_.push_back({to, from});
}

void Emission::addTransfer(Location to, const Operand& from) {
  if (from.isVariable()) return addTransfer(to, locationOf(from.value(), from.reg));
  transfers_.push_back({to, kNone, &from});
}

// Emits each move once nothing else needs its destination. What then remains are cycles, and one of
// those is opened by parking a source in a scratch register.
void Emission::orderTransfers(std::span<Transfer> pending) {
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
      const Reg parking =
          source < kRegisterCount && holdsDoubles(source) ? kDoubleScratch : kScratch;
      move(parking, source);
      --readers_[source];
      source = parking;
      ++readers_[source];
    }
    pending = pending.first(blocked);
  }
}

void Emission::emitTransfers() {
  const auto constants =
      std::ranges::partition(transfers_, [](const Transfer& t) { return t.from != kNone; });
  orderTransfers({transfers_.begin(), constants.begin()});
  for (const Transfer& transfer : constants) storeConstant(transfer.to, *transfer.constant);
  transfers_.clear();
}

void Emission::passInputs(const Instruction& instruction) {
  for (const Operand& input : function.inputs(instruction)) addTransfer(input.fixed, input);
  emitTransfers();
}

void Emission::takeResults(const Instruction& instruction) {
  for (const Operand& result : function.results(instruction)) {
    addTransfer(result.reg, result.fixed);
  }
  emitTransfers();
}

uint32_t Emission::entryOf(const ir::FixedStore& store) {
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

DataArea::Record Emission::recordOf(const Instruction& instruction) {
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

}  // namespace tusk::backend
