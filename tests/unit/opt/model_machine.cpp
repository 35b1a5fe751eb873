#include "model_machine.h"

#include <array>
#include <bit>
#include <cstring>
#include <random>
#include <stdexcept>

#include "ir/fold.h"
#include "ir/printer.h"
#include "model_heap.h"

namespace tusk::opt::model {
namespace {

using namespace ir;

uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 31;
}

class Heap {
 public:
  int64_t load(int64_t address, Width width) {
    int64_t value = 0;
    std::memcpy(&value, at(address, width), bytesOf(width));
    return width == Width::Signed32 ? static_cast<int32_t>(value) : value;
  }
  void store(int64_t address, Width width, int64_t value) {
    std::memcpy(at(address, width), &value, bytesOf(width));
  }

  int64_t addToCount(int64_t object, int64_t change) {
    store(object, Width::Bits32, load(object, Width::Bits32) + change);
    return load(object, Width::Bits32);
  }

  uint64_t digest(uint64_t hash) const {
    for (uint64_t word : words_) hash = mix(hash, word);
    return hash;
  }

 private:
  char* at(int64_t address, Width width) {
    if (address < kFrame || address > kEnd - bytesOf(width))
      throw std::runtime_error{"bad address"};
    return reinterpret_cast<char*>(words_.data()) + (address - kFrame);
  }

  std::array<uint64_t, (kEnd - kFrame) / 8> words_{};
};

class Machine {
 public:
  Machine(const Unit& unit, uint64_t seed)
      : values_(unit.instrIdLimit()), random_{static_cast<uint32_t>(seed + 1)} {
    scrambleZvals(kFrame);
    for (int64_t object = kObjects; object < kElements; object += kObjectBytes) {
      heap_.store(object, Width::Bits32, 1);
      heap_.store(object + kClassOffset, Width::Bits64, object == kObjects);
    }
    scrambleHeap();
  }

  Outcome run(const Block* block) {
    constexpr int kMaxBlocks = 100000;
    for (int count = 0; block != nullptr; ++count) {
      if (count == kMaxBlocks) throw std::runtime_error{"the program does not end"};
      block = runBlock(*block);
    }
    return outcome_;
  }

 private:
  void scrambleZvals(int64_t pair) {
    for (const int64_t zval : {pair, pair + kZvalBytes}) {
      const bool isObject = (zval == pair) != (random_() % 16 == 0);
      const auto number = static_cast<int64_t>(random_() % 12);
      heap_.store(zval, Width::Bits64,
                  isObject ? kObjects + number % kObjectCount * kObjectBytes : number - 2);
      heap_.store(zval + kTagOffset, Width::Bits32, isObject ? kObjectTag : kLongTag);
    }
  }

  void scrambleHeap() {
    scrambleZvals(kFrame + kCalleeOffset);
    scrambleZvals(kFrame + kGlobalsOffset);
    for (int64_t object = kObjects; object < kElements; object += kObjectBytes) {
      scrambleZvals(object + kPropertiesOffset);
    }
    for (int64_t element = kElements; element < kEnd; element += 8) {
      heap_.store(element, Width::Bits64,
                  random_() % 32 == 0 ? INT64_MAX : static_cast<int64_t>(random_() % 9));
    }
  }

  int64_t get(const Instr* value) const {
    if (value->is(Op::FramePointer)) return kFrame;
    return value->has(Floating) ? value->imm : values_[value->id];
  }

  uint64_t observe(const State& state) const {
    Heap heap = heap_;
    for (const Writeback& store : state.stores) {
      heap.store(get(store.base) + store.offset, store.width, get(store.value));
    }
    for (const PendingRetain& retain : state.retains) {
      if ((get(retain.tag) & kCountedTagBit) != 0) heap.addToCount(get(retain.payload), 1);
    }
    return heap.digest(mix(mix(history_, roots_), state.token));
  }

  void runPhpCode(const State& state) {
    history_ = observe(state);
    roots_ = 0;
    scrambleHeap();
  }

  // Returns the next block, or null at the end.
  const Block* runBlock(const Block& block) {
    for (const Instr* instr : block.instrs) {
      if (instr->has(Terminator)) break;
      if (execute(*instr)) continue;
      outcome_.atEnd = observe(*instr->state);
      return nullptr;
    }
    if (block.hoistExit != nullptr) outcome_.atHoistExits.push_back(observe(*block.hoistExit));
    const Instr& last = *block.terminator();
    if (last.is(Op::Branch)) return last.targets[get(last.args[0]) == 0];
    if (last.is(Op::Switch)) return last.targets[get(last.args[0])];
    if (last.is(Op::Jump)) return jump(last);
    outcome_.atEnd = last.is(Op::Exit) ? observe(*last.state) : mix(observe({}), get(last.args[0]));
    return nullptr;
  }

  const Block* jump(const Instr& instr) {
    std::vector<int64_t> passed;
    for (const Instr* arg : instr.args) passed.push_back(get(arg));
    for (size_t i = 0; i < passed.size(); ++i) values_[instr.targets[0]->params[i]->id] = passed[i];
    return instr.targets[0];
  }

  // Returns false if the instruction exits.
  bool execute(const Instr& instr) {
    const int64_t lhs = instr.args.empty() ? 0 : get(instr.args[0]);
    const int64_t rhs = instr.args.size() < 2 ? 0 : get(instr.args[1]);
    switch (instr.op) {
      case Op::Guard:
      case Op::GuardNot:
        return (lhs != 0) == instr.is(Op::Guard);
      case Op::AddChecked:
      case Op::SubChecked:
      case Op::MulChecked:
        values_[instr.id] = foldWords(instr.op, lhs, rhs).value_or(0);
        return foldWords(instr.op, lhs, rhs).has_value();
      case Op::Store:
        heap_.store(lhs + instr.imm, instr.width, rhs);
        return true;
      case Op::Retain:
      case Op::Release:
      case Op::CheckRoot:
        if ((rhs & kCountedTagBit) != 0) count(instr, lhs);
        return true;
      case Op::SlowCall:
        runPhpCode(*instr.state);
        return true;
      case Op::Call:
        mayBailOut();
        return true;
      case Op::CallPhp:
        runPhpCode({});
        return true;
      default:
        values_[instr.id] = valueOf(instr, lhs, rhs);
        return true;
    }
  }

  // Shutdown functions would see all but the counts that only a frame lacks.
  void mayBailOut() {
    Heap heap = heap_;
    for (int64_t object = kObjects; object < kElements; object += kObjectBytes)
      heap.store(object, Width::Bits32, 0);
    history_ = heap.digest(history_);
  }

  // A destructor keeps its object alive, so programs need not balance their counts.
  void count(const Instr& instr, int64_t object) {
    if (instr.is(Op::Retain)) heap_.addToCount(object, 1);
    if (instr.is(Op::Release) && heap_.addToCount(object, -1) == 0) {
      runPhpCode(*instr.state);
      heap_.addToCount(object, 1);
    }
    const uint64_t root = 1 << (object - kObjects) / kObjectBytes;
    if (instr.imm == 0 || (roots_ & root) != 0) return;
    // The collector starts when a root finds the buffer full.
    if (std::popcount(roots_) == kObjectCount - 1) runPhpCode(*instr.state);
    roots_ |= root;
  }

  int64_t valueOf(const Instr& instr, int64_t lhs, int64_t rhs) {
    switch (instr.op) {
      case Op::Load:
        return heap_.load(lhs + instr.imm, instr.width);
      case Op::Cmp:
        return compare(instr.cond, instr.width, lhs, rhs);
      case Op::Select:
        return lhs != 0 ? rhs : get(instr.args[2]);
      case Op::BitsToDouble:
      case Op::DoubleToBits:
        return lhs;
      case Op::IntToDouble:
        return std::bit_cast<int64_t>(static_cast<double>(lhs));
      case Op::FAdd:
        return std::bit_cast<int64_t>(std::bit_cast<double>(lhs) + std::bit_cast<double>(rhs));
      default:
        if (const auto result = foldWords(instr.op, lhs, rhs)) return *result;
        throw std::runtime_error{"cannot run " + print(instr)};
    }
  }

  Heap heap_;
  std::vector<int64_t> values_;
  std::minstd_rand random_;
  uint64_t history_ = 0;
  uint64_t roots_ = 0;
  Outcome outcome_;
};

}  // namespace

Outcome run(const Unit& unit, uint64_t seed) { return Machine{unit, seed}.run(unit.entry()); }

}  // namespace tusk::opt::model
