#include "ir/cfg.h"

#include <algorithm>
#include "opt/edit.h"
#include "opt/passes.h"

// A bit cast keeps every bit, so any word may be held as a double. This only decides where that
// saves moves between the two kinds of register.
namespace tusk::opt {
namespace {

using namespace ir;

// What flows into a parameter, through other parameters too.
enum Inputs : uint8_t { Doubles = 1 << 0, Integers = 1 << 1 };
enum Uses : uint8_t { AsDouble = 1 << 0, AsWord = 1 << 1 };

bool isWideLoad(const Instr& instr) { return instr.is(Op::Load) && instr.width == Width::Bits64; }

class Unboxer {
 public:
  explicit Unboxer(Unit& unit)
      : unit_{unit}, cfg_{unit.cfg()}, inputs_{unit}, uses_{unit}, replacements_{unit} {}

  void run() {
    if (classifyParams()) {
      for (Block* block : cfg_.order()) retypeParams(*block);
      for (Block* block : cfg_.order()) castJumpOperands(*block);
    }
    for (Block* block : cfg_.order()) classifyUses(*block);
    for (Block* block : cfg_.order()) retypeLoads(*block);
    replacements_.applyTo(unit_);
  }

 private:
  uint8_t inputsOf(const Instr* value) const {
    if (value->is(Op::DoubleToBits)) return Doubles;
    if (value->is(Op::Param)) return inputs_.get(value);
    return value->isConst() || isWideLoad(*value) ? 0 : Integers;
  }

  // Returns whether any parameter receives doubles.
  bool classifyParams() {
    uint8_t seen = 0;
    for (bool changed = true; changed;) {
      changed = false;
      for (const Block* block : cfg_.order()) {
        const Instr& jump = *block->terminator();
        if (!jump.is(Op::Jump)) continue;
        for (size_t i = 0; i < jump.args.size(); ++i) {
          const uint8_t inputs = inputsOf(jump.args[i]);
          uint8_t& known = inputs_[jump.targets[0]->params[i]];
          changed |= (inputs & ~known) != 0 && cfg_.isLoopHeader(jump.targets[0]);
          known |= inputs;
          seen |= inputs;
        }
      }
    }
    return (seen & Doubles) != 0;
  }

  // The old parameter becomes the cast of the new one, so that its uses stay valid.
  void retypeParams(Block& block) {
    for (Instr*& param : block.params) {
      if (param->rep != Rep::Word || inputs_.get(param) != Doubles) continue;
      Instr* unboxed = cloneOf(unit_, *param);
      unboxed->rep = Rep::Double;
      unboxed->block = &block;
      becomeCastOf(*param, unboxed);
      out_.push_back(param);
      param = unboxed;
    }
    block.instrs.insert(block.instrs.begin(), out_.begin(), out_.end());
    out_.clear();
  }

  void becomeCastOf(Instr& word, Instr* unboxed) {
    word.op = Op::DoubleToBits;
    word.args = unit_.copy<Instr*>({&unboxed, 1});
    word.imm = 0;
    word.reads = 0;
    word.name = nullptr;
  }

  void castJumpOperands(Block& block) {
    const Instr& jump = *block.terminator();
    if (!jump.is(Op::Jump)) return;
    for (size_t i = 0; i < jump.args.size(); ++i) {
      jump.args[i] = emitBitCast(unit_, jump.args[i], jump.targets[0]->params[i]->rep, out_);
    }
    for (Instr* cast : out_) insertBeforeTerminator(block, cast);
    out_.clear();
  }

  // Stores and write-backs take either kind, and a cold block can afford the move.
  void classifyUses(const Block& block) {
    for (const Instr* instr : block.instrs) {
      if (instr->is(Op::BitsToDouble)) {
        uses_[instr->args[0]] |= AsDouble;
      } else if (!block.cold) {
        for (const Instr* arg : instr->is(Op::Store) ? instr->args.first(1) : instr->args) {
          uses_[arg] |= AsWord;
        }
      }
    }
  }

  void retypeLoads(Block& block) {
    for (Instr* instr : block.instrs) {
      if (isWideLoad(*instr) && uses_.get(instr) == AsDouble) {
        Instr* unboxed = cloneOf(unit_, *instr);
        unboxed->rep = Rep::Double;
        out_.push_back(unboxed);
        becomeCastOf(*instr, unboxed);
      } else if (instr->is(Op::BitsToDouble) && instr->args[0]->is(Op::DoubleToBits)) {
        replacements_.replace(instr, instr->args[0]->args[0]);
        continue;
      } else if (instr->is(Op::Store)) {
        storeUnboxed(instr->args[1], instr->width);
      } else if (instr->state != nullptr) {
        for (Writeback& store : instr->state->stores) storeUnboxed(store.value, store.width);
      }
      out_.push_back(instr);
    }
    setInstrs(block, out_);
  }

  static void storeUnboxed(Instr*& value, Width width) {
    if (value->is(Op::DoubleToBits) && width == Width::Bits64) value = value->args[0];
  }

  Unit& unit_;
  const Cfg& cfg_;
  InstrTable<uint8_t> inputs_;
  InstrTable<uint8_t> uses_;
  Replacements replacements_;
  std::pmr::vector<Instr*> out_;
};

}  // namespace

bool unboxDoubles(Unit& unit) {
  const auto castsBits = [](const Instr* instr) {
    return instr->is(Op::BitsToDouble) || instr->is(Op::DoubleToBits);
  };
  const auto hasCast = [&](const Block* block) {
    return std::ranges::any_of(block->instrs, castsBits);
  };
  if (std::ranges::none_of(unit.blocks, hasCast)) return false;
  Unboxer{unit}.run();
  return true;
}

}  // namespace tusk::opt
