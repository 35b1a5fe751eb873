#include <array>
#include <bit>
#include <utility>

#include "ir/cfg.h"
#include "ir/fold.h"
#include "opt/edit.h"
#include "opt/passes.h"
#include "opt/range.h"

// Finds the range of each word and removes the checks that it makes needless. A loop's parameter
// starts with only what its direction of change implies, so the first sweep is already sound; a
// second one narrows each parameter to what the first saw arrive over the back edges.
namespace tusk::opt {
namespace {

using namespace ir;

constexpr Range kStringLengths{0, int64_t{1} << 47};
constexpr Range kBooleans{0, 1};

struct Knowledge {
  Range range;
  std::array<const Instr*, 2> greater{};  // Values that are known to be greater, the latest first.
};

// The ways in which a loop's parameter may move in one iteration.
enum Directions : uint8_t { Up = 1 << 0, Down = 1 << 1, Anywhere = Up | Down };

std::optional<Op> wrappingFormOf(Op op) {
  switch (op) {
    case Op::Add:
    case Op::AddChecked:
    case Op::AddOverflows:
      return Op::Add;
    case Op::Sub:
    case Op::SubChecked:
    case Op::SubOverflows:
      return Op::Sub;
    case Op::Mul:
    case Op::MulChecked:
    case Op::MulOverflows:
      return Op::Mul;
    default:
      return std::nullopt;
  }
}

Range rangeOfLoad(const Instr& load) {
  if (load.width == Width::Signed32) return {INT32_MIN, INT32_MAX};
  if (load.width != Width::Bits64) return {0, static_cast<int64_t>(maskOf(load.width))};
  return load.reads == alias::String ? kStringLengths : Range{};
}

class RangeAnalysis {
 public:
  explicit RangeAnalysis(Unit& unit)
      : unit_{unit},
        cfg_{unit.cfg()},
        known_{unit, cfg_},
        arriving_{unit},
        neverWraps_{unit},
        replacements_{unit} {}

  void run() {
    sweep();
    if (hasLoops_) sweep();
  }

 private:
  void sweep() {
    replacements_ = Replacements{unit_};
    for (Block* block : cfg_.order()) {
      known_.enter(*block);
      defineParams(*block);
      if (const Instr* branch = branchInto(*block, cfg_)) {
        assume(branch->args[0], branch->targets[0] == block);
      }
      for (Instr*& instr : block->instrs) {
        replacements_.applyTo(*instr);
        if (!visit(*instr)) instr = nullptr;
      }
      std::erase(block->instrs, nullptr);
      replacements_.applyTo(block->hoistExit);
    }
    isFirstSweep_ = false;
  }

  Range range(const Instr* value) const {
    return value->isConst() ? Range{value->imm, value->imm} : known_.get(value).range;
  }

  void defineParams(const Block& block) {
    hasLoops_ |= cfg_.isLoopHeader(&block);
    for (size_t i = 0; i < block.params.size(); ++i) {
      const Instr* param = block.params[i];
      if (param->rep != Rep::Word) continue;
      const Arrivals arrivals = std::exchange(arriving_[param], {});
      Range result = *arrivals.forward;
      if (cfg_.isLoopHeader(&block)) {
        const uint8_t directions = directionsOf(block, i);
        if ((directions & Up) != 0) result.high = INT64_MAX;
        if ((directions & Down) != 0) result.low = INT64_MIN;
        if (!isFirstSweep_) result = result.intersect(arrivals.forward->unite(*arrivals.backward));
      }
      known_.define(param, {result});
    }
  }

  uint8_t directionsOf(const Block& header, size_t index) const {
    uint8_t directions = 0;
    for (const Block* latch : cfg_.latches(&header)) {
      int budget = 16;
      directions |= directionsFrom(header.params[index], latch->terminator()->args[index], budget);
    }
    return directions;
  }

  // How `value` relates to `param`, if it comes from it by steps that cannot wrap.
  uint8_t directionsFrom(const Instr* param, const Instr* value, int& budget) const {
    if (value == param) return 0;
    if (--budget < 0 || value->block == nullptr || !cfg_.dominates(param->block, value->block)) {
      return Anywhere;
    }
    if (value->is(Op::Param)) {
      const Block* join = value->block;
      if (cfg_.isLoopHeader(join)) return Anywhere;
      const size_t index = std::ranges::find(join->params, value) - join->params.begin();
      uint8_t directions = 0;
      for (const Block* predecessor : cfg_.predecessors(join)) {
        directions |= directionsFrom(param, predecessor->terminator()->args[index], budget);
        if (directions == Anywhere) break;
      }
      return directions;
    }
    const bool adds = value->is(Op::AddChecked) || (value->is(Op::Add) && neverWraps_.get(value));
    const bool subtracts =
        value->is(Op::SubChecked) || (value->is(Op::Sub) && neverWraps_.get(value));
    if (!adds && !subtracts) return Anywhere;
    const int stepOperand = adds && value->args[1] == param ? 0 : 1;
    const Range step = range(value->args[stepOperand]);
    return (step.high > 0 ? (adds ? Up : Down) : 0) | (step.low < 0 ? (adds ? Down : Up) : 0) |
           directionsFrom(param, value->args[1 - stepOperand], budget);
  }

  void noteArrivals(const Instr& jump) {
    const Block* target = jump.targets[0];
    const bool isBackEdge = cfg_.dominates(target, jump.block);
    for (size_t i = 0; i < jump.args.size(); ++i) {
      const Range passed = range(jump.args[i]);
      Arrivals& arrivals = arriving_[target->params[i]];
      std::optional<Range>& all = isBackEdge ? arrivals.backward : arrivals.forward;
      all = all ? all->unite(passed) : passed;
    }
  }

  // Returns whether the instruction is still needed.
  bool visit(Instr& instr) {
    if (instr.is(Op::Jump)) {
      noteArrivals(instr);
    } else if (isGuard(instr) || instr.is(Op::Branch)) {
      const std::optional<bool> isSet = truthOf(instr.args[0]);
      if (isSet) instr.args[0] = unit_.constant(*isSet);
      if (instr.is(Op::Branch)) return true;
      assume(instr.args[0], instr.is(Op::Guard));
      return isSet != instr.is(Op::Guard);
    } else if (instr.is(Op::Load) && instr.rep == Rep::Word) {
      known_.define(&instr, {rangeOfLoad(instr)});
    } else if (instr.has(Pure) && instr.rep == Rep::Word) {
      return visitPure(instr);
    }
    return true;
  }

  bool visitPure(Instr& instr) {
    const Range result = evaluate(instr);
    known_.define(&instr, {result});
    if (result.isSingle() && !instr.has(Exits)) {
      replacements_.replace(&instr, unit_.constant(result.low));
      return false;
    }
    if (instr.args.size() != 2 || !instr.args[1]->isConst() ||
        !range(instr.args[0]).isNonNegative()) {
      return true;
    }
    const auto rhs = static_cast<uint64_t>(instr.args[1]->imm);
    if ((instr.is(Op::Div) || instr.is(Op::Mod)) && instr.args[1]->imm > 0 &&
        std::has_single_bit(rhs)) {
      instr.args[1] =
          unit_.constant(instr.is(Op::Div) ? std::countr_zero(rhs) : instr.args[1]->imm - 1);
      instr.op = instr.is(Op::Div) ? Op::Shr : Op::And;
    } else if (instr.is(Op::And) && std::has_single_bit(rhs + 1) &&
               range(instr.args[0]).high <= instr.args[1]->imm) {
      replacements_.replace(&instr, instr.args[0]);
      return false;
    }
    return true;
  }

  Range evaluate(Instr& instr) {
    if (instr.is(Op::Cmp)) {
      const std::optional<bool> answer = decideComparison(instr);
      return answer ? Range{*answer, *answer} : kBooleans;
    }
    if (instr.is(Op::FCmp)) return kBooleans;
    if (instr.is(Op::Select)) return range(instr.args[1]).unite(range(instr.args[2]));
    if (instr.args.size() != 2) return {};
    const Range lhs = range(instr.args[0]);
    const Range rhs = range(instr.args[1]);
    const std::optional<Op> wrapping = wrappingFormOf(instr.op);
    if (!wrapping) return rangeOf(instr.op, lhs, rhs);

    const CheckedRange result = checkedRangeOf(*wrapping, lhs, rhs);
    if (instr.op != *wrapping && !instr.has(Exits)) return {0, result.mayOverflow};
    if (result.mayOverflow) return instr.has(Exits) ? result.range : Range{};
    instr.op = *wrapping;
    instr.state = nullptr;
    neverWraps_[&instr] = true;
    return result.range;
  }

  bool isKnownLess(const Instr* lhs, const Instr* rhs) const {
    const Knowledge knowledge = known_.get(lhs);
    return knowledge.greater[0] == rhs || knowledge.greater[1] == rhs;
  }

  std::optional<bool> decideComparison(const Instr& comparison) const {
    const Instr* lhs = comparison.args[0];
    const Instr* rhs = comparison.args[1];
    Cond cond = comparison.cond;
    if (!comparesAsWords(cond, comparison.width, range(lhs), range(rhs))) return std::nullopt;
    if (isKnownLess(rhs, lhs)) {
      std::swap(lhs, rhs);
      cond = mirrorOf(cond);
    }
    if (isKnownLess(lhs, rhs) && cond < Cond::NoBits &&
        (cond < Cond::Below || range(lhs).isNonNegative())) {
      return compare(cond, Width::Bits64, 0, 1);
    }
    return decide(cond, range(lhs), range(rhs));
  }

  std::optional<bool> truthOf(const Instr* condition) const {
    if (const std::optional<bool> isSet = decide(Cond::Ne, range(condition), {0, 0})) return isSet;
    return condition->is(Op::Cmp) ? decideComparison(*condition) : std::nullopt;
  }

  void assume(const Instr* condition, bool isSet) {
    if (!condition->is(Op::Cmp))
      return constrain(condition, isSet ? Cond::Ne : Cond::Eq, unit_.constant(0));
    const Instr* lhs = condition->args[0];
    const Instr* rhs = condition->args[1];
    const Cond cond = isSet ? condition->cond : oppositeOf(condition->cond);
    if (!comparesAsWords(cond, condition->width, range(lhs), range(rhs))) return;
    constrain(lhs, cond, rhs);
    constrain(rhs, mirrorOf(cond), lhs);
  }

  void constrain(const Instr* value, Cond cond, const Instr* bound) {
    if (value->isConst()) return;
    Knowledge knowledge = known_.get(value);
    knowledge.range = satisfying(cond, knowledge.range, range(bound));
    if (!bound->isConst() &&
        (cond == Cond::Lt || (cond == Cond::Below && range(bound).isNonNegative()))) {
      knowledge.greater = {bound, knowledge.greater[0]};
    }
    known_.refine(value, knowledge);
  }

  // What has reached a parameter since its block was last entered.
  struct Arrivals {
    std::optional<Range> forward;
    std::optional<Range> backward;
  };

  Unit& unit_;
  const Cfg& cfg_;
  ScopedTable<Knowledge> known_;
  InstrTable<Arrivals> arriving_;
  InstrTable<uint8_t> neverWraps_;
  Replacements replacements_;
  bool isFirstSweep_ = true;
  bool hasLoops_ = false;
};

}  // namespace

void applyRanges(Unit& unit) { RangeAnalysis{unit}.run(); }

}  // namespace tusk::opt
