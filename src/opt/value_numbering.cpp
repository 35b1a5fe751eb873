#include "opt/value_numbering.h"

#include <algorithm>
#include <bit>

#include "ir/fold.h"
#include "ir/simplify.h"
#include "opt/edit.h"

namespace tusk::opt {
namespace {

using namespace ir;

constexpr int kWordBytes = 8;
constexpr int kTagBytes = 4;

bool canNumber(const Instr& instr) {
  if (instr.is(Op::Load)) return instr.reads == alias::Immutable;
  return (instr.has(Pure) && !instr.is(Op::Second)) || instr.is(Op::Resolve);
}

// A Resolve's operands matter only to its slow path.
std::span<Instr* const> inputsOf(const Instr& instr) {
  return instr.is(Op::Resolve) ? std::span<Instr*>{} : instr.args;
}

// How many low bytes of an operand the instruction reads.
int bytesRead(const Instr& instr, size_t operand) {
  switch (instr.op) {
    case Op::Cmp:
      return bytesOf(instr.width);
    case Op::Store:
      return operand == 1 ? bytesOf(instr.width) : kWordBytes;
    case Op::Retain:
    case Op::ReleaseString:
    case Op::Release:
    case Op::CheckRoot:
      return operand == 1 ? kTagBytes : kWordBytes;
    case Op::And:
      if (!instr.args[1]->isConst()) return kWordBytes;
      return kWordBytes - std::countl_zero(static_cast<uint64_t>(instr.args[1]->imm) | 1) / 8;
    default:
      return kWordBytes;
  }
}

}  // namespace

bool isExpensive(const Instr& instr) {
  return instr.is(Op::Div) || instr.is(Op::Mod) || instr.is(Op::FDiv) || instr.is(Op::FSqrt) ||
         instr.has(Exits | Syncs);
}

ValueNumbering::ValueNumbering(Unit& unit, const Cfg& cfg, const LoopForest& forest,
                               std::span<const LoopEffects> loopEffects, bool enabled)
    : unit_{unit},
      cfg_{cfg},
      forest_{forest},
      loopEffects_{loopEffects},
      enabled_{enabled},
      values_{unit},
      facts_{unit, cfg},
      callsAtEnd_(unit.blockIdLimit()) {
  size_t instrs = 0;
  for (const Block* block : cfg.order()) instrs += block->instrs.size();
  slots_.resize(std::bit_ceil(2 * instrs));
  freeSlots_ = instrs;
}

void ValueNumbering::enter(Block& block) {
  block_ = &block;
  lastState_ = nullptr;
  facts_.enter(block);
  calls_ = 0;
  for (const Block* predecessor : cfg_.forwardPredecessors(&block)) {
    // A cold call does not cost the hot path its registers.
    const Block* from =
        predecessor->cold && !block.cold ? cfg_.immediateDominator(&block) : predecessor;
    calls_ = std::max(calls_, callsAtEnd_[from->id]);
  }
  if (cfg_.isLoopHeader(&block))
    calls_ += loopEffects_[forest_.loopOf(&block)->index].hasHotPhpCall;
  if (Instr* branch = branchInto(block, cfg_)) learn(branch, branch->targets[0] == &block);
}

void ValueNumbering::leave(Block& block) {
  callsAtEnd_[block.id] = calls_;
  if (block.hoistExit != nullptr) block.hoistExit = refineState(block.hoistExit);
}

bool ValueNumbering::visit(Instr* instr, std::pmr::vector<Instr*>& out) {
  refineOperands(*instr);
  Instr* value = simplify(unit_, instr, out);
  if (value == instr && enabled_ && canNumber(*instr)) value = number(instr);
  if (value != instr) {
    replace(instr, value);
    return false;
  }
  if (instr->state != nullptr) instr->state = refineState(instr->state);
  if (isGuard(*instr)) learn(instr, instr->is(Op::Guard));
  calls_ += instr->is(Op::CallPhp);
  return true;
}

const Instr* ValueNumbering::leaderOf(const Instr* value) const {
  const Instr* leader = values_.get(value).leader;
  return leader != nullptr ? leader : value;
}

void ValueNumbering::learn(Instr* source, bool isSet) {
  const Instr* condition = source->args[0];
  if (!enabled_ || condition->isConst()) return;
  if (isSet && !isBoolean(condition)) {
    Fact fact = facts_.get(leaderOf(condition));
    // A fact has one source, so an earlier one must now count as used.
    if (fact.source != nullptr) fact.source->protectsNothing = false;
    fact.source = source;
    fact.isNonZero = true;
    return learnFact(condition, fact);
  }
  learnFact(condition, {isSet, source, kWordBytes, isSet});
  if (!condition->is(Op::Cmp) || condition->cond != (isSet ? Cond::Eq : Cond::Ne) ||
      !condition->args[1]->isConst()) {
    return;
  }
  const Instr* value = condition->args[0];
  const uint64_t mask = maskOf(condition->width);
  const auto bits = static_cast<int64_t>(condition->args[1]->imm & mask);
  const int bytes = (possibleBits(value) & ~mask) == 0 ? kWordBytes : bytesOf(condition->width);
  if (bytes > facts_.get(leaderOf(value)).knownBytes) {
    learnFact(value, {bits, source, static_cast<uint8_t>(bytes), bits != 0});
  }
}

void ValueNumbering::learnFact(const Instr* value, const Fact& fact) {
  values_[leaderOf(value)].hasHadFact = true;
  facts_.refine(leaderOf(value), fact);
}

Instr* ValueNumbering::refine(Instr* value, int bytes) {
  if (value->isConst()) return value;
  value = resolve(value);
  const Instr* leader = leaderOf(value);
  if (!values_.get(leader).hasHadFact) return value;
  const Fact fact = facts_.get(leader);
  if (fact.knownBytes < bytes) return value;
  // The source may be taking over from a guard that made a load safe.
  fact.source->protectsNothing = false;
  return unit_.constant(fact.bits);
}

Instr* ValueNumbering::refineCondition(Instr* condition) {
  const Fact fact = facts_.get(leaderOf(condition));
  if (!fact.isNonZero) return condition;
  fact.source->protectsNothing = false;
  return unit_.constant(1);
}

void ValueNumbering::refineOperands(Instr& instr) {
  for (size_t i = 0; i < instr.args.size(); ++i) {
    instr.args[i] = refine(instr.args[i], bytesRead(instr, i));
  }
  const bool isZeroTest = instr.is(Op::Cmp) && instr.cond <= Cond::Ne &&
                          instr.width == Width::Bits64 && instr.args[1]->isConst(0);
  if (isZeroTest || isGuard(instr) || instr.is(Op::Branch) || instr.is(Op::Select)) {
    instr.args[0] = refineCondition(instr.args[0]);
  }
}

// Facts hold only here, so a state that they change is copied.
State* ValueNumbering::refineState(State* state) {
  if (state == lastState_) return lastRefinedState_;
  State* refined = state;
  const auto update = [&](auto select, int bytes) {
    Instr*& shared = select(*state);
    shared = resolve(shared);
    Instr* value = refine(shared, bytes);
    if (value != shared && refined == state) refined = copyOf(unit_, *state);
    select(*refined) = value;
  };
  for (size_t i = 0; i < state->stores.size(); ++i) {
    update([i](State& s) -> Instr*& { return s.stores[i].base; }, kWordBytes);
    update([i](State& s) -> Instr*& { return s.stores[i].value; }, bytesOf(state->stores[i].width));
  }
  for (size_t i = 0; i < state->retains.size(); ++i) {
    update([i](State& s) -> Instr*& { return s.retains[i].payload; }, kWordBytes);
    update([i](State& s) -> Instr*& { return s.retains[i].tag; }, kTagBytes);
  }
  lastState_ = state;
  lastRefinedState_ = refined;
  return refined;
}

bool ValueNumbering::areEqual(const Instr& a, const Instr& b) const {
  if (a.op != b.op || a.rep != b.rep || a.cond != b.cond || a.width != b.width || a.imm != b.imm) {
    return false;
  }
  const auto same = [&](const Instr* x, const Instr* y) { return leaderOf(x) == leaderOf(y); };
  return std::ranges::equal(inputsOf(a), inputsOf(b), same) ||
         (a.has(Commutes) && same(a.args[0], b.args[1]) && same(a.args[1], b.args[0]));
}

// The slot of an equal instruction, or else an empty one.
Instr*& ValueNumbering::slotFor(const Instr& instr) {
  constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  uint64_t hash = 0;
  for (const Instr* input : inputsOf(instr)) {
    const uint64_t mixed = (leaderOf(input)->id + 1) * kGoldenRatio;
    hash = (instr.has(Commutes) ? hash : hash * 31) + (mixed ^ mixed >> 29);
  }
  hash += static_cast<uint64_t>(instr.imm) * 1021 + static_cast<uint64_t>(instr.op) * 16 +
          static_cast<uint64_t>(instr.cond);
  for (size_t i = hash * kGoldenRatio >> 32;; ++i) {
    Instr*& slot = slots_[i & (slots_.size() - 1)];
    if (slot == nullptr || areEqual(*slot, instr)) return slot;
  }
}

bool ValueNumbering::isAvailable(const Instr* instr) const {
  return instr != nullptr && cfg_.dominates(instr->block, block_);
}

Instr* ValueNumbering::knownOpposite(const Instr& comparison) {
  Instr opposite = comparison;
  opposite.cond = oppositeOf(comparison.cond);
  Instr* found = slotFor(opposite);
  if (!isAvailable(found)) return nullptr;
  const Instr* truth = refine(found, kWordBytes);
  return truth->isConst() ? unit_.constant(truth->imm == 0) : nullptr;
}

// Returns the value to use instead of the instruction, or the instruction itself.
Instr* ValueNumbering::number(Instr* instr) {
  values_[instr].callsBefore = calls_;
  if (instr->is(Op::Cmp)) {
    if (Instr* truth = knownOpposite(*instr)) return truth;
  }
  Instr*& leader = slotFor(*instr);
  // The walk never returns below a leader that does not dominate this block.
  if (!isAvailable(leader)) {
    if (leader == nullptr && freeSlots_ == 0) return instr;
    freeSlots_ -= leader == nullptr;
    return leader = instr;
  }
  if (Instr* known = refine(leader, kWordBytes); known != leader) return known;
  Instr* latest = values_.get(leader).latest;
  Instr* earlier = isAvailable(latest) ? latest : leader;
  if (isExpensive(*instr) || values_.get(earlier).callsBefore == calls_) return earlier;
  values_[instr].leader = leader;
  values_[leader].latest = instr;
  return instr;
}

}  // namespace tusk::opt
