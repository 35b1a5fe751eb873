#include "backend/liveness.h"

#include <algorithm>
#include <utility>

namespace tusk::backend {
namespace {

// A value cannot stay in a register across a PHP call, so a use behind one is as good as far off.
constexpr Time kPhpCallDuration = 1000;
// The share of a loop's iterations from which a block counts toward the loop's needs.
constexpr double kFrequentShare = 0.3;

Time later(Time time, Time delay) { return std::min(time + std::min(delay, kNever), kNever); }

Time durationOf(const Instruction& instruction) {
  return instruction.op == Opcode::CallPhp ? kPhpCallDuration : 1;
}

// Finds the blocks that each value is live into by walking up from its uses, which takes time in
// proportion to the answer's size.
class LiveInFinder {
 public:
  explicit LiveInFinder(Function& f) : f_{f}, lastUse_(f.values.size(), kNone) {}

  void run() {
    for (BlockIndex index = 0; index < f_.blocks.size(); ++index) scan(index);
    std::vector<Value> lastLive(f_.blocks.size(), kNone);
    std::vector<std::pair<BlockIndex, Value>> found;
    std::vector<BlockIndex> pending;
    for (Value value = 0; value < f_.values.size(); ++value) {
      for (uint32_t at = lastUse_[value]; at != kNone; at = uses_[at].previous) {
        pending.push_back(uses_[at].block);
      }
      while (!pending.empty()) {
        const BlockIndex index = pending.back();
        pending.pop_back();
        if (index == f_.values[value].block || lastLive[index] == value) continue;
        lastLive[index] = value;
        found.emplace_back(index, value);
        ++f_.blocks[index].liveIn.count;
        for (BlockIndex above : f_.predecessors(f_.blocks[index])) pending.push_back(above);
      }
    }
    groupByBlock(found);
  }

 private:
  struct Use {
    BlockIndex block;
    uint32_t previous;
  };

  void scan(BlockIndex index) {
    const Block& block = f_.blocks[index];
    for (const Operand& param : f_.params(block)) f_.values[param.value()].block = index;
    for (const Instruction& instruction : f_.body(block)) {
      for (const Operand& use : f_.uses(instruction)) {
        if (!use.isVariable() || f_.values[use.value()].block == index) continue;
        uint32_t& last = lastUse_[use.value()];
        if (last != kNone && uses_[last].block == index) continue;
        uses_.push_back({index, last});
        last = uses_.size() - 1;
      }
      for (const Operand& result : f_.results(instruction)) f_.values[result.value()].block = index;
    }
  }

  void groupByBlock(const std::vector<std::pair<BlockIndex, Value>>& found) {
    uint32_t next = 0;
    for (Block& block : f_.blocks) {
      block.liveIn.first = next;
      next += std::exchange(block.liveIn.count, 0);
    }
    f_.liveValues.resize(next);
    for (const auto& [index, value] : found) {
      Range& list = f_.blocks[index].liveIn;
      f_.liveValues[list.first + list.count++] = {value, kNever};
    }
  }

  Function& f_;
  std::vector<uint32_t> lastUse_;
  std::vector<Use> uses_;
};

// Walks a block backward from what its successors need.
class NextUseFinder {
 public:
  explicit NextUseFinder(Function& f)
      : f_{f}, nextUse_(f.values.size(), kDead), liveSince_(f.values.size()) {}

  void visit(Block& block) {
    Time time = 0;
    for (const Instruction& instruction : f_.body(block)) time += durationOf(instruction);
    for (BlockIndex index : f_.successors(block)) {
      const Block& successor = f_.blocks[index];
      const Time start = later(time, edgeLength(block, successor));
      for (const LiveValue& live : f_.liveIn(successor))
        need(live.value, later(start, live.nextUse));
    }
    std::ranges::copy(liveCount_, pressure_);
    clobbers_ = 0;
    const std::span body = f_.body(block);
    for (auto instruction = body.rbegin(); instruction != body.rend(); ++instruction) {
      time -= durationOf(*instruction);
      step(block, *instruction, time);
    }
    for (Operand& param : f_.params(block)) param.nextUse = end(param.value());
    for (LiveValue& live : f_.liveIn(block)) live.nextUse = end(live.value);
    chargeLoops(block);
  }

 private:
  static Time edgeLength(const Block& from, const Block& to) {
    if (to.cold && !from.cold) return 4 * kDistant;
    if (from.successors.count == 1) return 0;
    if (from.loop != to.loop) return kDistant;
    if (to.weight >= from.weight) return 0;
    return static_cast<Time>(8 * (from.weight / std::max(to.weight, from.weight / 100) - 1));
  }

  void need(Value value, Time time) {
    if (nextUse_[value] == kDead) {
      ++liveCount_[f_.values[value].isDouble];
      liveSince_[value] = clobberCount_;
    }
    nextUse_[value] = std::min(nextUse_[value], time);
  }

  // Ends the walk along a value's lifetime, and returns its first use.
  Time end(Value value) {
    if (nextUse_[value] == kDead) return kDead;
    ValueInfo& info = f_.values[value];
    --liveCount_[info.isDouble];
    if (liveSince_[value] < lastCall_) info.crossed |= kCallerSaved;
    if (liveSince_[value] < lastDivision_) info.crossed |= kDivisionRegisters;
    return std::exchange(nextUse_[value], kDead);
  }

  void step(const Block& block, const Instruction& instruction, Time time) {
    for (Operand& result : f_.results(instruction)) result.nextUse = end(result.value());
    if (!block.cold && instruction.clobbers != 0) {
      clobbers_ |= instruction.clobbers;
      if (instruction.clobbers == kCallerSaved) lastCall_ = ++clobberCount_;
      if (instruction.clobbers == kDivisionRegisters) lastDivision_ = ++clobberCount_;
    }
    const std::span uses = f_.uses(instruction);
    for (Operand& use : uses) {
      if (use.isVariable()) use.nextUse = nextUse_[use.value()];
    }
    if (instruction.op == Opcode::Jump) {
      passArguments(block, uses, time);
    } else {
      for (const Operand& use : uses) {
        if (!use.isVariable()) continue;
        need(use.value(), use.demand == Demand::Observed ? kNever : time);
        if (use.fixed != kNowhere && !block.cold) f_.values[use.value()].hint = use.fixed;
      }
    }
    for (int kind : {0, 1}) pressure_[kind] = std::max(pressure_[kind], liveCount_[kind]);
  }

  void passArguments(const Block& block, std::span<const Operand> arguments, Time time) {
    const Block& target = f_.blocks[f_.successors(block)[0]];
    for (size_t index = 0; index < arguments.size(); ++index) {
      if (!arguments[index].isVariable()) continue;
      const Operand& param = f_.params(target)[index];
      const Value value = arguments[index].value();
      need(value, later(time, param.nextUse));
      Value& passedTo = f_.values[value].passedTo;
      if (value == param.value()) continue;
      if (passedTo == kNone || (!block.cold && isHotter(target, passedTo)))
        passedTo = param.value();
    }
  }

  bool isHotter(const Block& block, Value param) const {
    const Block& other = f_.blocks[f_.values[param].block];
    return other.cold || block.weight > other.weight;
  }

  void chargeLoops(const Block& block) {
    for (uint32_t index = block.loop; index != kNone; index = f_.loops[index].parent) {
      Loop& loop = f_.loops[index];
      const Block& header = f_.blocks[loop.header];
      if ((block.cold && !header.cold) || block.weight < header.weight * kFrequentShare) continue;
      loop.clobbers |= clobbers_;
      for (int kind : {0, 1}) loop.pressure[kind] = std::max(loop.pressure[kind], pressure_[kind]);
    }
  }

  Function& f_;
  std::vector<Time> nextUse_;
  int liveCount_[2] = {};
  int pressure_[2] = {};
  RegisterSet clobbers_ = 0;
  // These count the clobbering instructions that the walk has passed.
  std::vector<uint32_t> liveSince_;
  uint32_t clobberCount_ = 0;
  uint32_t lastCall_ = 0;
  uint32_t lastDivision_ = 0;
};

}  // namespace

void analyzeLiveness(Function& f) {
  LiveInFinder{f}.run();
  NextUseFinder finder{f};
  for (auto block = f.blocks.rbegin(); block != f.blocks.rend(); ++block) finder.visit(*block);
  // The second round carries the uses in a loop's next iteration over its back edges.
  for (auto block = f.blocks.rbegin(); block != f.blocks.rend(); ++block) {
    if (block->loop != kNone) finder.visit(*block);
  }
}

}  // namespace tusk::backend
