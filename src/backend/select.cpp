#include "backend/select.h"

#include <algorithm>
#include <stdexcept>

#include "backend/control_flow.h"
#include "backend/refcount_layout.h"
#include "backend/selection.h"

namespace tusk::backend {
namespace {

using ir::Op;

Operand fixedTo(Reg reg, Operand operand) {
  operand.fixed = reg;
  return operand;
}

class Selector {
 public:
  Selector(Function& function, const Target& target, std::vector<Usage> usage)
      : s_{function, target, std::move(usage)} {}

  // Appends the block's instructions from the last to the first.
  void selectBlock(const ir::Block& source, Block& block) {
    std::vector<Instruction>& code = s_.function.instructions;
    source_ = &source;
    block.instructions.first = code.size();
    for (size_t at = source.instrs.size(); at-- > 0;) {
      const ir::Instr& instr = *source.instrs[at];
      if (!isNeeded(instr)) continue;
      const size_t start = code.size();
      following_ = at + 1 < source.instrs.size() ? source.instrs[at + 1] : nullptr;
      s_.setCurrent(instr);
      select(instr);
      std::reverse(code.begin() + start, code.end());
    }
    block.instructions.count = code.size() - block.instructions.first;
    block.params.first = s_.function.operands.size();
    for (const ir::Instr* param : source.params) {
      if (!s_.usage(param).live) continue;
      s_.function.operands.push_back(s_.result(param));
      ++block.params.count;
    }
  }

 private:
  bool isNeeded(const ir::Instr& instr) const {
    if (s_.isRequested(&instr)) return true;
    // A volatile load that has a user but no register has been folded into that user.
    return hasEffect(instr) && !(instr.is(Op::Load) && s_.usage(&instr).count != 0);
  }

  void select(const ir::Instr& instr) {
    switch (instr.op) {
      case Op::Const:
      case Op::ConstDouble:
      case Op::FramePointer:
      case Op::ThreadPointer:
      case Op::Param:
      case Op::Second:
      case Op::Virtual:
        return;
      case Op::Allocate:
      case Op::Hold:
        throw std::logic_error{"an allocation has not been lowered"};
      case Op::Add:
      case Op::Sub:
      case Op::Mul:
      case Op::And:
      case Op::Or:
      case Op::Xor:
      case Op::Shl:
      case Op::Shr:
      case Op::Sar:
      case Op::AddChecked:
      case Op::SubChecked:
      case Op::MulChecked:
      case Op::FAdd:
      case Op::FSub:
      case Op::FMul:
      case Op::FDiv:
        return selectArithmetic(s_, instr);
      case Op::Div:
      case Op::Mod:
        return selectDivision(s_, instr);
      case Op::AddOverflows:
      case Op::SubOverflows:
      case Op::MulOverflows:
      case Op::Cmp:
      case Op::FCmp:
      case Op::StackBelow:
        return selectComparison(s_, instr);
      case Op::FSqrt:
        return selectUnary(Opcode::FSqrt, instr);
      case Op::FAbs:
        return selectUnary(Opcode::FAbs, instr);
      case Op::IntToDouble:
        return selectUnary(Opcode::IntToDouble, instr);
      case Op::DoubleToInt:
        return selectUnary(Opcode::DoubleToInt, instr);
      case Op::BitsToDouble:
      case Op::DoubleToBits:
      case Op::Rename:
        return selectUnary(Opcode::Move, instr);
      case Op::Select:
        return selectSelect(instr);
      case Op::Load:
        s_.emit(Opcode::Load, s_.result(&instr), {s_.memoryOf(instr)}).width = instr.width;
        return;
      case Op::Store:
        return selectStore(instr);
      case Op::Retain:
        return selectRefcount(Opcode::Retain, instr);
      case Op::ReleaseString:
        return selectRefcount(Opcode::ReleaseString, instr);
      case Op::Release:
        return selectRefcount(Opcode::Release, instr);
      case Op::CheckRoot:
        return selectRefcount(Opcode::CheckRoot, instr);
      case Op::Call:
        return selectCall(instr);
      case Op::CallPhp:
        return selectCallPhp(instr);
      case Op::SlowCall:
        return selectSlowCall(Opcode::SlowCall, instr);
      case Op::Resolve:
        return selectSlowCall(Opcode::Resolve, instr);
      case Op::Guard:
      case Op::GuardNot:
        return selectGuard(instr);
      case Op::Exit:
        return s_.attachState(s_.emit(Opcode::Exit, {}));
      case Op::Jump:
        return selectJump(instr);
      case Op::Branch:
      case Op::Switch:
        return selectBranch(instr);
      case Op::Return:
        s_.emit(Opcode::Return, {fixedTo(kWordResults[0], bitsOf(instr.args[0])),
                                 fixedTo(kWordResults[1], s_.anywhere(instr.args[1]))});
        return;
      case Op::TailJump:
        s_.emit(Opcode::TailJump, {codeAddress(instr.args[0])});
        return;
    }
  }

  Operand bitsOf(const ir::Instr* value) {
    return s_.anywhere(value->is(Op::DoubleToBits) ? value->args[0] : value);
  }

  Operand codeAddress(const ir::Instr* value) {
    return value->isConst() ? s_.anywhere(value) : s_.source(value);
  }

  void selectUnary(Opcode op, const ir::Instr& instr) {
    const ir::Instr* value = instr.args[0];
    s_.emit(op, s_.result(&instr), {value->isConst() ? s_.inRegister(value) : s_.source(value)});
  }

  void selectStore(const ir::Instr& store) {
    if constexpr (Target::kHasMemoryOperands) {
      if (selectUpdateInPlace(s_, store)) return;
    }
    const ir::Instr* value = store.args[1];
    const bool converts = value->is(Op::DoubleToBits) || value->is(Op::BitsToDouble);
    if (converts && store.width == ir::Width::Bits64 &&
        (value->is(Op::DoubleToBits) || s_.hasOneUse(value))) {
      value = value->args[0];
    }
    s_.emit(Opcode::Store, {s_.memoryOf(store), s_.stored(value, store.width)}).width = store.width;
  }

  void selectSelect(const ir::Instr& instr) {
    const Test test = selectTest(s_, instr.args[0]);
    applyTest(
        s_.emit(Opcode::Select, s_.result(&instr),
                {test.left, test.right, s_.anywhere(instr.args[1]), s_.anywhere(instr.args[2])}),
        test);
  }

  void selectGuard(const ir::Instr& instr) {
    if (instr.args[0]->isConst()) return s_.attachState(s_.emit(Opcode::Exit, {}));
    Test test = selectTest(s_, instr.args[0]);
    test.condition.negated ^= instr.is(Op::Guard);
    s_.attachState(applyTest(s_.emit(Opcode::ExitIf, {test.left, test.right}), test));
  }

  void selectBranch(const ir::Instr& instr) {
    if (instr.args[0]->isConst()) {
      s_.emit(Opcode::Jump, {});
    } else if (instr.is(Op::Switch)) {
      s_.emit(Opcode::Switch, {s_.inRegister(instr.args[0])});
    } else {
      const Test test = selectTest(s_, instr.args[0]);
      applyTest(s_.emit(Opcode::Branch, {test.left, test.right}), test);
    }
  }

  void selectJump(const ir::Instr& jump) {
    inputs_.clear();
    for (size_t index = 0; index < jump.args.size(); ++index) {
      if (s_.usage(jump.targets[0]->params[index]).live) {
        inputs_.push_back(s_.anywhere(jump.args[index]));
      }
    }
    s_.emit(Opcode::Jump, std::span<const Operand>{}, inputs_);
  }

  void selectRefcount(Opcode op, const ir::Instr& instr) {
    const ir::Instr* tag = instr.args[1];
    auto check = static_cast<ir::RootCheck>(instr.imm);
    if (op == Opcode::CheckRoot && check == ir::RootCheck::None) return;
    inputs_.assign(1, s_.inRegister(instr.args[0]));
    if (tag->isConst()) {
      const bool isReference = static_cast<uint8_t>(tag->imm) == refcount::kReferenceType;
      if (check == ir::RootCheck::ThroughReference && !isReference) check = ir::RootCheck::Direct;
    } else if (const ir::Instr* load = s_.foldableLoad(tag);
               load != nullptr && load->width != ir::Width::Bits8) {
      inputs_.push_back(s_.memoryOf(*load));
    } else {
      inputs_.push_back(s_.registerOrSlot(tag));
    }
    Instruction& emitted = s_.emit(op, std::span<const Operand>{}, inputs_);
    emitted.imm = static_cast<int64_t>(check);
    if (instr.state != nullptr) s_.attachState(emitted);
  }

  Instruction& emitCall(Opcode op, const ir::Instr& call) {
    Operand results[2];
    size_t count = 0;
    if (s_.isRequested(&call)) {
      results[count++] =
          fixedTo(call.rep == ir::Rep::Double ? kFirstDouble : kWordResults[0], s_.result(&call));
    }
    if (following_->is(Op::Second) && s_.isRequested(following_)) {
      results[count++] = fixedTo(kWordResults[1], s_.result(following_));
    }
    return s_.emit(op, std::span{results, count}, inputs_);
  }

  void selectCall(const ir::Instr& call) {
    size_t words = 0;
    int doubles = 0;
    inputs_.clear();
    for (const ir::Instr* argument : call.args) {
      const bool isDouble = argument->rep == ir::Rep::Double;
      if (isDouble ? doubles == kDoubleArgumentCount : words == std::size(kWordArguments)) {
        throw std::runtime_error{"a call has more arguments than fit in registers"};
      }
      inputs_.push_back(
          fixedTo(isDouble ? kFirstDouble + doubles++ : kWordArguments[words++], bitsOf(argument)));
    }
    Instruction& emitted = emitCall(source_->cold ? Opcode::PreservingCall : Opcode::Call, call);
    emitted.imm = call.imm;
    if (!source_->cold) emitted.clobbers = kCallerSaved;
  }

  void selectCallPhp(const ir::Instr& call) {
    inputs_ = {codeAddress(call.args[0]), s_.anywhere(call.args[1])};
    emitCall(Opcode::CallPhp, call).clobbers = kAllocatable;
  }

  void selectSlowCall(Opcode op, const ir::Instr& instr) {
    inputs_.clear();
    for (const ir::Instr* argument : instr.args) {
      inputs_.push_back(bitsOf(argument));
      inputs_.back().demand = Demand::Observed;
    }
    const bool hasResult = op == Opcode::Resolve || s_.isRequested(&instr);
    const Operand result = hasResult ? s_.result(&instr) : Operand{};
    Instruction& emitted = s_.emit(op, std::span{&result, hasResult}, inputs_);
    emitted.imm = instr.imm;
    s_.attachState(emitted);
  }

  Selection s_;
  const ir::Block* source_ = nullptr;
  const ir::Instr* following_ = nullptr;
  std::vector<Operand> inputs_;
};

}  // namespace

Function selectInstructions(const ir::Unit& unit, const Target& target) {
  Function f;
  if (target.options.threads) f.wordRegisters &= ~setOf(kThreadPointer);
  const std::vector<const ir::Block*> sources = buildControlFlow(unit, f);
  size_t size = 0;
  for (const ir::Block* source : sources) size += source->instrs.size();
  f.fixedStoreCount = unit.fixedStoreIdLimit();
  // Room that is never touched costs nothing, unlike moving to more.
  f.instructions.reserve(2 * size);
  f.operands.reserve(8 * size);
  f.stateEntries.reserve(4 * size);
  f.states.reserve(size);
  f.values.reserve(size);

  Selector selector{f, target, analyzeUsage(unit, sources)};
  for (size_t index = sources.size(); index-- > 0;) {
    selector.selectBlock(*sources[index], f.blocks[index]);
  }
  std::ranges::reverse(f.instructions);
  for (Block& block : f.blocks) {
    Range& range = block.instructions;
    range.first = f.instructions.size() - range.first - range.count;
  }
  return f;
}

}  // namespace tusk::backend
