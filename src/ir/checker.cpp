#include "ir/checker.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "ir/cfg.h"
#include "ir/printer.h"

namespace tusk::ir {
namespace {

constexpr int kMaxCallWords = 6;
constexpr int kMaxCallDoubles = 8;
constexpr size_t kMaxSlowCallWords = 4;

bool hasRep(const Instr* value, char letter) {
  return (letter != 'D' && value->rep == Rep::Word) || (letter != 'W' && value->rep == Rep::Double);
}

bool hasNullPart(const Instr& instr) {
  return std::ranges::count(instr.args, nullptr) + std::ranges::count(instr.targets, nullptr) > 0;
}

class Checker {
 public:
  explicit Checker(const Unit& unit)
      : unit_{unit}, listed_(unit.blockIdLimit()), positions_(unit.instrIdLimit(), kNowhere) {}

  // Each stage relies on what the one before it has checked.
  std::vector<std::string> run() {
    if (unit_.blocks.empty()) return {"the unit has no block"};
    for (const Block* block : unit_.blocks) listBlock(*block);
    if (!faults_.empty()) return faults_;
    for (const Block* block : unit_.blocks) checkBlock(*block);
    if (!faults_.empty()) return faults_;
    const Cfg cfg{unit_};
    for (const Block* block : cfg.order()) checkEdges(*block, cfg);
    if (!faults_.empty()) return faults_;
    for (const Block* block : cfg.order()) checkDominance(*block, cfg);
    return faults_;
  }

 private:
  static constexpr int kNowhere = -1;

  void require(bool holds, const Block& block, std::string_view fault) {
    if (!holds) faults_.push_back(fmt::format("b{}: {}", block.id, fault));
  }

  void require(bool holds, const Instr& instr, std::string_view fault) {
    if (!holds)
      faults_.push_back(fmt::format("b{}: `{}`: {}", instr.block->id, print(instr), fault));
  }

  void listBlock(const Block& block) {
    require(!listed_[block.id], block, "is listed twice");
    listed_[block.id] = true;
    require(!block.instrs.empty() && block.terminator()->has(Terminator), block,
            "has no terminator");
    for (const Instr* param : block.params) listInstr(*param, block, 0);
    int position = 0;
    for (const Instr* instr : block.instrs) listInstr(*instr, block, ++position);
  }

  void listInstr(const Instr& instr, const Block& block, int position) {
    if (instr.block != &block) {
      return require(false, block,
                     fmt::format("`{}` names another block as its own", print(instr)));
    }
    require(positions_[instr.id] == kNowhere, instr, "is listed twice");
    require(!hasNullPart(instr), instr, "has a null operand or target");
    positions_[instr.id] = position;
  }

  void checkBlock(const Block& block) {
    for (const Instr* param : block.params) {
      require(param->is(Op::Param) && hasRep(param, 'A'), *param, "is not a valid parameter");
    }
    if (block.hoistExit != nullptr) {
      require(block.terminator()->is(Op::Jump), block, "has a hoistExit but ends in no Jump");
      checkState(*block.hoistExit, *block.terminator());
    }
    const Instr* previous = nullptr;
    for (const Instr* instr : block.instrs) {
      require(!instr->has(Floating) && !instr->is(Op::Param), *instr, "cannot stand in a block");
      require(!instr->has(Terminator) || instr == block.terminator(), *instr,
              "ends its block early");
      checkResult(*instr);
      checkTargets(*instr);
      if (checkOperands(*instr)) checkAttributes(*instr, previous);
      require(instr->has(Exits | Syncs) == (instr->state != nullptr), *instr,
              instr->state == nullptr ? "needs a state" : "cannot have a state");
      if (instr->state != nullptr) checkState(*instr->state, *instr);
      previous = instr;
    }
  }

  void checkResult(const Instr& instr) {
    const Rep expected = infoOf(instr.op).result;
    const bool isVoidCall = instr.is(Op::Call) && instr.rep == Rep::None;
    require(expected == Rep::Any ? hasRep(&instr, 'A') || isVoidCall : instr.rep == expected, instr,
            "has the wrong kind of result");
  }

  bool checkOperands(const Instr& instr) {
    const std::string_view letters = infoOf(instr.op).operands;
    const bool repeats = letters.ends_with('*');
    if (!repeats && instr.args.size() != letters.size()) {
      require(false, instr, fmt::format("takes {} operands", letters.size()));
      return false;
    }
    for (size_t i = 0; i < instr.args.size(); ++i) {
      if (hasRep(instr.args[i], letters[repeats ? 0 : i])) continue;
      require(false, instr, fmt::format("operand {} is of the wrong kind", i));
    }
    return true;
  }

  void checkAttributes(const Instr& instr, const Instr* previous) {
    switch (instr.op) {
      case Op::Load:
      case Op::Store: {
        const Instr& value = instr.is(Op::Load) ? instr : *instr.args[1];
        require(value.rep != Rep::Double || instr.width == Width::Bits64, instr,
                "narrows a double");
        require(std::in_range<int32_t>(instr.imm), instr, "has an offset beyond 32 bits");
        return;
      }
      case Op::FCmp:
        return require(instr.cond <= Cond::Lt || instr.cond == Cond::Le, instr,
                       "takes only Eq, Ne, Lt or Le");
      case Op::Second:
        return require(instr.args[0] == previous && previous->isCall(), instr,
                       "does not directly follow its call");
      case Op::Allocate:
      case Op::Virtual:
        return require(
            instr.args.size() <= kMaxCallWords &&
                std::ranges::all_of(instr.args, [](Instr* arg) { return arg->isConst(); }),
            instr, "takes only a few constants");
      case Op::Call: {
        const auto doubles = std::ranges::count(instr.args, Rep::Double, &Instr::rep);
        return require(
            doubles <= kMaxCallDoubles && std::ssize(instr.args) - doubles <= kMaxCallWords, instr,
            "has too many operands");
      }
      case Op::SlowCall:
      case Op::Resolve:
        return require(instr.args.size() <= kMaxSlowCallWords, instr, "has too many operands");
      default:
        return;
    }
  }

  void checkTargets(const Instr& instr) {
    const size_t count = instr.targets.size();
    const size_t expected = instr.is(Op::Jump) ? 1 : instr.is(Op::Branch) ? 2 : 0;
    require(instr.is(Op::Switch) ? count > 0 : count == expected, instr,
            "has the wrong number of targets");
    for (const Block* target : instr.targets) {
      require(listed_[target->id], instr, "leads to a block that is not in the unit");
      require(target != unit_.entry(), instr, "leads to the entry");
      if (!instr.is(Op::Jump)) {
        require(target->params.empty(), instr, "leads to a block with parameters");
      }
    }
  }

  void checkState(const State& state, const Instr& owner) {
    const auto is = [](const Instr* value, char letter) { return value && hasRep(value, letter); };
    const auto checkStore = [&](const Writeback& store) {
      require(is(store.base, 'W') && is(store.value, store.width == Width::Bits64 ? 'A' : 'W'),
              owner, "has a write-back with the wrong kind of value");
    };
    for (const Writeback& store : state.stores) checkStore(store);
    for (const FixedStore* store : state.fixedStores) checkStore(*store);
    for (const PendingRetain& retain : state.retains) {
      require(is(retain.payload, 'W') && is(retain.tag, 'W'), owner,
              "has a pending retain with the wrong kind of value");
    }
  }

  void checkEdges(const Block& block, const Cfg& cfg) {
    require(&block != unit_.entry() || block.params.empty(), block,
            "is the entry but has parameters");
    const auto predecessors = cfg.predecessors(&block);
    for (const Block* predecessor : predecessors) {
      const Instr& edge = *predecessor->terminator();
      if (edge.is(Op::Jump)) {
        require(std::ranges::equal(edge.args, block.params, {}, &Instr::rep, &Instr::rep), edge,
                "does not match its target's parameters");
      } else {
        require(predecessors.size() == 1, edge, "leads to a block with several predecessors");
      }
    }
    for (const Block* latch : cfg.latches(&block)) {
      require(cfg.dominates(&block, latch), block, "is in a loop with more than one entry");
    }
  }

  void checkDominance(const Block& block, const Cfg& cfg) {
    for (const Instr* instr : block.instrs) {
      const auto checkUse = [&](const Instr* value) {
        if (value->has(Floating) || isDefinedAbove(*value, *instr, cfg)) return;
        require(false, *instr, fmt::format("v{} does not dominate this use", value->id));
      };
      std::ranges::for_each(instr->args, checkUse);
      require(instr->is(Op::Second) || std::ranges::none_of(instr->args, virtualOf), *instr,
              "uses a virtual value");
      if (instr->state != nullptr) forEachUse(*instr->state, checkUse);
      if (instr == block.terminator() && block.hoistExit != nullptr) {
        forEachUse(*block.hoistExit, checkUse);
      }
    }
  }

  bool isDefinedAbove(const Instr& value, const Instr& user, const Cfg& cfg) const {
    if (positions_[value.id] == kNowhere || !cfg.isReachable(value.block)) return false;
    if (value.block == user.block) return positions_[value.id] < positions_[user.id];
    return cfg.dominates(value.block, user.block);
  }

  const Unit& unit_;
  std::vector<bool> listed_;
  std::vector<int> positions_;
  std::vector<std::string> faults_;
};

}  // namespace

std::vector<std::string> check(const Unit& unit) { return Checker{unit}.run(); }

}  // namespace tusk::ir
