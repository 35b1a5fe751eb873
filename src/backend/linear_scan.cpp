// Linear scan with second chances (Traub, Holloway and Smith), over SSA form. One pass visits the
// blocks in reverse post-order. A lifetime is split where its register is needed for something
// else, and gets a register again at its next use. A block starts with the registers of its hottest
// predecessor, so all the moves that join the pieces fall on the colder edges.
#include "backend/linear_scan.h"

#include <algorithm>
#include <array>

#include "backend/liveness.h"

namespace tusk::backend {
namespace {

// A live value that is in no register is in its slot.
struct RegisterFile {
  std::array<Value, kRegisterCount> occupant;
  RegisterSet occupied = 0;
  RegisterSet stored = 0;  // Those whose value is in its slot too.
};

// Narrows a choice of registers by one wish after another, skipping those that cannot be met.
struct Choice {
  RegisterSet candidates;

  void prefer(RegisterSet wish) {
    if ((candidates & wish) != 0) candidates &= wish;
  }
};

class LinearScan {
 public:
  explicit LinearScan(Function& f)
      : f_{f},
        lifetimes_(f.values.size()),
        entries_(f.blocks.size()),
        exits_(f.blocks.size()),
        loopRegisters_(f.loops.size()) {}

  void run() {
    for (BlockIndex index = 0; index < f_.blocks.size(); ++index) {
      enterBlock(index);
      for (Instruction& instruction : f_.body(f_.blocks[index])) allocate(instruction);
      exits_[index] = file_;
      forEachRegister(file_.occupied, [&](Reg reg) { release(reg); });
    }
    for (BlockIndex index = 0; index < f_.blocks.size(); ++index) {
      if (f_.terminator(f_.blocks[index]).op == Opcode::Jump) resolveEdge(index);
    }
    placeStores();
  }

 private:
  struct Lifetime {
    Reg reg = kInSlot;
    Reg home = kNowhere;  // Where the value was defined, or where its loop keeps it.
    Time nextUse = kDead;
    BlockIndex liveInto = kNone;
    float storeCost = 0;
  };

  RegisterSet freeRegisters(Value value) const {
    return f_.registersFor(f_.values[value]) & ~file_.occupied;
  }
  Time nextUseIn(Reg reg) const { return lifetimes_[file_.occupant[reg]].nextUse; }

  void assign(Value value, Reg reg, bool stored) {
    lifetimes_[value].reg = reg;
    file_.occupant[reg] = value;
    file_.occupied |= setOf(reg);
    if (stored) file_.stored |= setOf(reg);
  }

  void release(Reg reg) {
    lifetimes_[file_.occupant[reg]].reg = kInSlot;
    file_.occupied &= ~setOf(reg);
    file_.stored &= ~setOf(reg);
  }

  // Without a profile all weights are equal, and the depth of loops breaks the tie.
  float costOf(const Block& block) const {
    if (block.cold) return 1e-15f;
    const uint32_t depth = block.loop == kNone ? 0 : f_.loops[block.loop].depth;
    return static_cast<float>(std::max(block.weight, 1e-9) * (1 + 0.125 * depth));
  }

  void store(Value value, Reg from) {
    f_.moves.push_back({value, kInSlot, from});
    f_.values[value].spilled = true;
    lifetimes_[value].storeCost += costOf(*block_);
  }

  void evict(Reg reg) {
    if ((file_.stored & setOf(reg)) == 0) store(file_.occupant[reg], reg);
    release(reg);
  }

  Reg leastUrgent(RegisterSet among) const {
    Reg best = kNowhere;
    uint64_t bestScore = 0;
    forEachRegister(among, [&](Reg reg) {
      const uint64_t score = (uint64_t{nextUseIn(reg)} + 1) << (file_.stored >> reg & 1);
      if (score > bestScore) {
        best = reg;
        bestScore = score;
      }
    });
    return best;
  }

  Reg mostUrgent(RegisterSet among) const {
    Reg best = firstOf(among);
    forEachRegister(among, [&](Reg reg) {
      if (nextUseIn(reg) < nextUseIn(best)) best = reg;
    });
    return best;
  }

  RegisterSet makeRoom(Value value, RegisterSet locked) {
    const Reg victim = leastUrgent(f_.registersFor(f_.values[value]) & ~locked);
    evict(victim);
    return setOf(victim);
  }

  // The register of the block parameter that the value will become.
  RegisterSet destinationOf(Value value) const {
    constexpr int kLongestChain = 4;
    Reg reg = kNowhere;
    for (int step = 0; step < kLongestChain && reg == kNowhere; ++step) {
      value = f_.values[value].passedTo;
      if (value == kNone) break;
      reg = lifetimes_[value].home;
    }
    return setOf(reg);
  }

  Reg finishChoice(Value value, Choice choice) const {
    const ValueInfo& info = f_.values[value];
    choice.prefer(~info.crossed);
    choice.prefer(setOf(info.hint));
    if (block_->loop != kNone) choice.prefer(~loopRegisters_[block_->loop]);
    choice.prefer(kCallerSaved);
    return firstOf(choice.candidates);
  }

  void setHome(Value value, Reg reg) {
    lifetimes_[value].home = reg;
    const Value param = f_.values[value].passedTo;
    if (param != kNone && lifetimes_[param].home == kNowhere && !block_->cold &&
        destinationOf(param) == 0) {
      lifetimes_[param].home = reg;
    }
  }

  Reg reload(Value value, RegisterSet locked) {
    Choice choice{freeRegisters(value)};
    if (choice.candidates == 0) choice.candidates = makeRoom(value, locked);
    choice.prefer(setOf(lifetimes_[value].home));
    const Reg reg = finishChoice(value, choice);
    f_.moves.push_back({value, reg, kInSlot});
    assign(value, reg, true);
    return reg;
  }

  // Takes the values that outlive an instruction out of the registers that it overwrites.
  void evacuate(RegisterSet threatened, RegisterSet clobbers) {
    while (threatened != 0) {
      const Reg from = mostUrgent(threatened);
      threatened &= ~setOf(from);
      const Value value = file_.occupant[from];
      const bool stored = (file_.stored & setOf(from)) != 0;
      Choice choice{freeRegisters(value) & ~clobbers};
      if (choice.candidates == 0 || (stored && nextUseIn(from) >= kDistant)) {
        evict(from);
        continue;
      }
      choice.prefer(setOf(lifetimes_[value].home));
      const Reg to = finishChoice(value, choice);
      f_.moves.push_back({value, to, from});
      release(from);
      assign(value, to, stored);
    }
  }

  // Whether the exit of a checked operation can restore its first input from the result.
  bool canUndo(const Instruction& instruction) {
    if (instruction.op != Opcode::AddChecked && instruction.op != Opcode::SubChecked) return false;
    const std::span inputs = f_.inputs(instruction);
    const auto sharesRegister = [&](const Operand& other) { return other.reg == inputs[0].reg; };
    return !sharesRegister(inputs[1]) &&
           std::ranges::none_of(f_.address(instruction), sharesRegister);
  }

  Reg chooseResult(const Instruction& instruction, const Operand& result, RegisterSet reusable,
                   RegisterSet locked, RegisterSet taken) {
    const Value value = result.value();
    const ValueInfo& info = f_.values[value];
    Choice choice{f_.registersFor(info) & (~file_.occupied | reusable) & ~taken};
    if (choice.candidates == 0) choice.candidates = makeRoom(value, locked | taken);

    // Some targets overwrite an operation's first input, and the others lose nothing by it.
    const std::span inputs = f_.inputs(instruction);
    RegisterSet inPlace = 0;
    if (instruction.op == Opcode::Select) {
      inPlace = setOf(inputs[2].reg) | setOf(inputs[3].reg);
    } else if (result.fixed != kNowhere) {
      inPlace = setOf(result.fixed);
    } else if (!inputs.empty()) {
      inPlace = setOf(inputs[0].reg);
      if (inputs.size() == 2 && instruction.commutes()) {
        inPlace |= setOf(inputs[1].reg);
      } else if (inputs.size() == 2) {
        choice.prefer(~locked | inPlace);
      }
    }
    choice.prefer(destinationOf(value));
    choice.prefer(~info.crossed);
    choice.prefer(inPlace);
    return finishChoice(value, choice);
  }

  // Returns the registers that the instruction's fast path reads.
  RegisterSet loadInputs(std::span<Operand> uses) {
    RegisterSet locked = 0;
    bool missing = false;
    for (const Operand& use : uses) {
      if (!use.isVariable() || use.demand == Demand::Observed) continue;
      const Reg reg = lifetimes_[use.value()].reg;
      locked |= setOf(reg);
      missing |= reg == kInSlot && use.demand == Demand::Register;
    }
    if (!missing) return locked;
    for (const Operand& use : uses) {
      if (use.isVariable() && use.demand == Demand::Register &&
          lifetimes_[use.value()].reg == kInSlot) {
        locked |= setOf(reload(use.value(), locked));
      }
    }
    return locked;
  }

  void allocate(Instruction& instruction) {
    instruction.moves.first = f_.moves.size();
    const std::span uses = f_.uses(instruction);
    const RegisterSet locked = loadInputs(uses);
    RegisterSet dying = 0;
    RegisterSet observed = 0;
    for (Operand& use : uses) {
      if (!use.isVariable()) continue;
      Lifetime& lifetime = lifetimes_[use.value()];
      use.reg = lifetime.reg;
      lifetime.nextUse = use.nextUse;
      if (use.dies()) dying |= setOf(use.reg);
      if (use.demand == Demand::Observed) observed |= setOf(use.reg);
    }
    evacuate(instruction.clobbers & file_.occupied & ~dying, instruction.clobbers);

    RegisterSet reusable = dying;
    if (instruction.writesBeforeSlowPath()) {
      reusable &= ~observed | (canUndo(instruction) ? setOf(f_.inputs(instruction)[0].reg) : 0);
    }
    RegisterSet taken = 0;
    for (Operand& result : f_.results(instruction)) {
      result.reg = chooseResult(instruction, result, reusable, locked, taken);
      taken |= setOf(result.reg);
    }
    if ((observed & ~file_.occupied) != 0) {
      for (Operand& use : uses) {
        if (use.isVariable() && use.demand == Demand::Observed)
          use.reg = lifetimes_[use.value()].reg;
      }
    }

    forEachRegister(dying & file_.occupied, [&](Reg reg) { release(reg); });
    instruction.live = file_.occupied | observed;
    for (const Operand& result : f_.results(instruction)) define(result);
    instruction.moves.count = f_.moves.size() - instruction.moves.first;
  }

  void define(const Operand& result) {
    if (result.dies()) return;
    assign(result.value(), result.reg, false);
    lifetimes_[result.value()].nextUse = result.nextUse;
    setHome(result.value(), result.reg);
  }

  BlockIndex hottestEarlierPredecessor(BlockIndex index) {
    const std::span predecessors = f_.predecessors(f_.blocks[index]);
    BlockIndex best = predecessors[0];
    for (BlockIndex other : predecessors) {
      if (other < index && costOf(f_.blocks[other]) > costOf(f_.blocks[best])) best = other;
    }
    return best;
  }

  void enterBlock(BlockIndex index) {
    block_ = &f_.blocks[index];
    if (index == 0) return;
    for (const LiveValue& live : f_.liveIn(*block_)) {
      lifetimes_[live.value].nextUse = live.nextUse;
      lifetimes_[live.value].liveInto = index;
    }
    const BlockIndex predecessor = hottestEarlierPredecessor(index);
    const RegisterFile& inherited = exits_[predecessor];
    forEachRegister(inherited.occupied, [&](Reg reg) {
      const Value value = inherited.occupant[reg];
      if (lifetimes_[value].liveInto == index) assign(value, reg, inherited.stored >> reg & 1);
    });
    const std::span arguments = f_.inputs(f_.terminator(f_.blocks[predecessor]));
    if (f_.isLoopHeader(index)) {
      enterLoop(arguments);
    } else {
      placeParams(arguments, 0);
    }
    entries_[index] = file_;
  }

  void placeParam(Operand& param, const Operand& argument, RegisterSet reserved) {
    const Value value = param.value();
    ValueInfo& info = f_.values[value];
    Choice choice{freeRegisters(value)};
    if (choice.candidates == 0) {
      const Reg victim = leastUrgent(f_.registersFor(info) & ~paramRegisters_);
      if (victim != kNowhere && nextUseIn(victim) > param.nextUse) {
        release(victim);  // The edges store it.
        choice.candidates = setOf(victim);
      }
    }
    if (choice.candidates == 0 || (argument.reg == kInSlot && param.nextUse >= kNever)) {
      param.reg = kInSlot;
      info.spilled = true;
      return;
    }
    if (f_.isLoopHeader(info.block)) choice.prefer(~info.crossed);
    choice.prefer(setOf(argument.reg));
    choice.prefer(~reserved);
    choice.prefer(setOf(lifetimes_[value].home));
    choice.prefer(destinationOf(value));
    param.reg = finishChoice(value, choice);
    paramRegisters_ |= setOf(param.reg);
    define(param);
  }

  void placeParams(std::span<const Operand> arguments, RegisterSet reserved) {
    const std::span params = f_.params(*block_);
    paramRegisters_ = 0;
    order_.clear();
    for (uint32_t index = 0; index < params.size(); ++index) {
      if (params[index].dies()) continue;
      order_.push_back({index, params[index].nextUse});
      reserved |= setOf(arguments[index].reg);
    }
    sortByNextUse(order_);
    for (const LiveValue& next : order_)
      placeParam(params[next.value], arguments[next.value], reserved);
  }

  static void sortByNextUse(std::vector<LiveValue>& values) {
    std::ranges::sort(values, {}, [](const LiveValue& live) {
      return uint64_t{live.nextUse} << 32 | live.value;
    });
  }

  // Whatever has a register at a loop's header must be back in it at the end of each iteration. So
  // of the values from outside, only as many get one as the loop can leave undisturbed.
  void enterLoop(std::span<const Operand> arguments) {
    const Loop& loop = f_.loops[block_->loop];
    int room[2] = {std::popcount(f_.wordRegisters) - loop.pressure[0],
                   std::popcount(kDoubleRegisters) - loop.pressure[1]};
    invariants_.clear();
    for (const LiveValue& live : f_.liveIn(*block_)) {
      ++room[f_.values[live.value].isDouble];
      if (live.nextUse < kDistant || lifetimes_[live.value].reg != kInSlot) {
        invariants_.push_back(live);
      }
    }
    sortByNextUse(invariants_);

    const RegisterFile before = file_;
    kept_.clear();
    for (const LiveValue& live : invariants_) {
      if (room[f_.values[live.value].isDouble]-- > 0) {
        kept_.push_back({live.value, kNowhere, lifetimes_[live.value].reg});
      }
    }
    forEachRegister(file_.occupied, [&](Reg reg) { release(reg); });
    placeParams(arguments, before.occupied);
    placeInvariants(before, loop.clobbers);
    loopRegisters_[block_->loop] = file_.occupied;
  }

  void placeInvariants(const RegisterFile& before, RegisterSet clobbers) {
    RegisterSet unclaimed = before.occupied;
    for (const Move& kept : kept_) {
      unclaimed &= ~setOf(kept.from);
      Choice choice{freeRegisters(kept.value) & ~clobbers};
      // Under calls the few safe registers are worth more to the loop's own values.
      const bool idle = lifetimes_[kept.value].nextUse >= kDistant;
      if (choice.candidates == 0 || (idle && (clobbers & kCallerSaved) == kCallerSaved)) continue;
      choice.prefer(setOf(kept.from));
      choice.prefer(~unclaimed);
      const Reg reg = finishChoice(kept.value, choice);
      assign(kept.value, reg, kept.from == kInSlot || (before.stored & setOf(kept.from)) != 0);
      lifetimes_[kept.value].home = reg;
    }
  }

  // Adds the moves that take a Jump's registers to those of its target. The emitter adds those of
  // the arguments.
  void resolveEdge(BlockIndex index) {
    block_ = &f_.blocks[index];
    const RegisterFile& from = exits_[index];
    const BlockIndex target = f_.successors(*block_)[0];
    const RegisterFile& to = entries_[target];
    Range& moves = f_.terminator(*block_).moves;
    moves.first = f_.moves.size();

    forEachRegister(from.occupied, [&](Reg reg) { lifetimes_[from.occupant[reg]].reg = reg; });
    RegisterSet unstored = from.occupied & ~from.stored;
    forEachRegister(to.occupied, [&](Reg reg) {
      const Value value = to.occupant[reg];
      if (f_.values[value].block == target) return;  // A parameter.
      const Reg source = lifetimes_[value].reg;
      if (source != reg) f_.moves.push_back({value, reg, source});
      if ((to.stored & setOf(reg)) == 0) unstored &= ~setOf(source);
    });
    forEachRegister(unstored, [&](Reg reg) { store(from.occupant[reg], reg); });
    forEachRegister(from.occupied, [&](Reg reg) { lifetimes_[from.occupant[reg]].reg = kInSlot; });
    moves.count = f_.moves.size() - moves.first;
  }

  // One store at the definition replaces all the others, unless they run less often together.
  void placeStores() {
    for (Value value = 0; value < f_.values.size(); ++value) {
      ValueInfo& info = f_.values[value];
      info.storedAtDefinition =
          info.spilled && lifetimes_[value].storeCost >= 0.99f * costOf(f_.blocks[info.block]);
    }
  }

  Function& f_;
  std::vector<Lifetime> lifetimes_;
  std::vector<RegisterFile> entries_;
  std::vector<RegisterFile> exits_;
  std::vector<RegisterSet> loopRegisters_;  // Those in use at each loop's header.
  const Block* block_ = nullptr;
  RegisterFile file_{};
  RegisterSet paramRegisters_ = 0;
  std::vector<LiveValue> order_;
  std::vector<LiveValue> invariants_;
  std::vector<Move> kept_;
};

}  // namespace

void allocateRegisters(Function& function) { LinearScan{function}.run(); }

}  // namespace tusk::backend
