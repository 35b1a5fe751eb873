#include "evaluator.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "world.h"

namespace tusk::backend::testing {
namespace {

using ir::Cond;
using ir::Op;

double asDouble(uint64_t bits) { return std::bit_cast<double>(bits); }
uint64_t asBits(double value) { return std::bit_cast<uint64_t>(value); }
void* asPointer(uint64_t word) { return reinterpret_cast<void*>(word); }

bool compareWords(Cond cond, ir::Width width, uint64_t a, uint64_t b) {
  const int unused = 64 - 8 * ir::bytesOf(width);
  a <<= unused;
  b <<= unused;
  const int64_t x = a, y = b;
  const bool outcomes[] = {
      a == b,       a != b,      x<y, x >= y, x <= y, x> y, a<b, a >= b, a <= b, a> b,
      (a & b) == 0, (a & b) != 0};
  return outcomes[static_cast<int>(cond)];
}

bool compareDoubles(Cond cond, double a, double b) {
  return cond == Cond::Eq ? a == b : cond == Cond::Ne ? a != b : cond == Cond::Lt ? a < b : a <= b;
}

bool overflows(Op op, int64_t a, int64_t b) {
  int64_t result;
  if (op == Op::AddChecked || op == Op::AddOverflows) return __builtin_add_overflow(a, b, &result);
  if (op == Op::SubChecked || op == Op::SubOverflows) return __builtin_sub_overflow(a, b, &result);
  return __builtin_mul_overflow(a, b, &result);
}

uint64_t load(uint64_t address, ir::Width width) {
  uint64_t value = 0;
  std::memcpy(&value, asPointer(address), ir::bytesOf(width));
  return width == ir::Width::Signed32 ? static_cast<int32_t>(value) : value;
}

// The value that is offered to the collector, if any.
const Counted* rootFor(const Counted& counted, ir::RootCheck check, uint64_t tag,
                       bool tagIsConstant) {
  if (check == ir::RootCheck::None) return nullptr;
  if ((counted.typeInfo & 0xfffffc10) == 0) return &counted;
  if (check == ir::RootCheck::Direct || (tagIsConstant && (tag & 0xff) != 10) ||
      counted.typeInfo != 0x1a || (counted.contentTag & 0x200) == 0)
    return nullptr;
  return rootFor(*counted.content, ir::RootCheck::Direct, 0, false);
}

class Evaluator {
 public:
  explicit Evaluator(const ir::Unit& unit) : values_(unit.instrIdLimit()), block_{unit.entry()} {}

  std::optional<WordPair> run() {
    while (!result_) {
      for (const ir::Instr* instr : block_->instrs) {
        values_[instr->id] = execute(*instr);
        if (result_) break;
      }
    }
    return ambiguous_ ? std::nullopt : result_;
  }

 private:
  uint64_t valueOf(const ir::Instr* value) const {
    if (value->is(Op::FramePointer)) return reinterpret_cast<uint64_t>(&world().frame());
    if (value->is(Op::ThreadPointer)) return reinterpret_cast<uint64_t>(&world().thread());
    return value->has(ir::Floating) ? value->imm : values_[value->id];
  }

  uint64_t stop(Stop::Kind kind, const ir::Instr& instr, std::vector<uint64_t> operands = {}) {
    Stop stop{.kind = kind, .token = instr.state->token, .operands = std::move(operands)};
    for (const ir::Writeback& store : instr.state->stores) {
      stop.stores.push_back({asPointer(valueOf(store.base) + store.offset), valueOf(store.value),
                             ir::bytesOf(store.width)});
    }
    for (const ir::PendingRetain& retain : instr.state->retains) {
      stop.retains.push_back(
          {asPointer(valueOf(retain.payload)), static_cast<uint32_t>(valueOf(retain.tag))});
    }
    const Answer answer = handleStop(stop);
    if (answer.outcome != 0) result_ = leave(&world().frame(), answer.outcome);
    return answer.result;
  }

  uint64_t slowCall(Stop::Kind kind, const ir::Instr& instr) {
    std::vector<uint64_t> operands{static_cast<uint64_t>(instr.imm)};
    for (const ir::Instr* argument : instr.args) operands.push_back(valueOf(argument));
    return stop(kind, instr, std::move(operands));
  }

  uint64_t checked(const ir::Instr& instr, uint64_t a, uint64_t b, uint64_t result) {
    return overflows(instr.op, a, b) ? stop(Stop::Exit, instr) : result;
  }

  uint64_t commuted(uint64_t a, uint64_t b, double result) {
    ambiguous_ |= a != b && std::isnan(asDouble(a)) && std::isnan(asDouble(b));
    return asBits(result);
  }

  uint64_t refcount(const ir::Instr& instr, uint64_t payload, uint64_t tag) {
    if ((tag & ir::kCountedTagBit) == 0) return 0;
    auto& counted = *static_cast<Counted*>(asPointer(payload));
    if (instr.is(Op::Retain)) return ++counted.count;
    const bool freed = !instr.is(Op::CheckRoot) && --counted.count == 0;
    if (instr.is(Op::ReleaseString)) {
      if (freed) freeString(&counted);
    } else if (freed) {
      stop(Stop::Release, instr, {payload});
    } else if (const Counted* root = rootFor(counted, static_cast<ir::RootCheck>(instr.imm), tag,
                                             instr.args[1]->isConst())) {
      stop(Stop::Release, instr, {reinterpret_cast<uint64_t>(root)});
    }
    return 0;
  }

  uint64_t takePair(WordPair pair) {
    second_ = pair.second;
    return pair.first;
  }

  uint64_t call(const ir::Instr& instr) {
    const auto w = [&](int index) { return valueOf(instr.args[index]); };
    const auto d = [&](int index) { return asDouble(w(index)); };
    if (instr.imm == reinterpret_cast<int64_t>(&takeOneWord)) return takeOneWord(w(0));
    if (instr.imm == reinterpret_cast<int64_t>(&takeSixWords)) {
      return takePair(takeSixWords(w(0), w(1), w(2), w(3), w(4), w(5)));
    }
    return asBits(takeMixed(d(0), w(1), d(2), d(3), d(4), d(5), d(6), d(7), d(8)));
  }

  uint64_t goTo(const ir::Instr& instr, size_t target) {
    block_ = instr.targets[target];
    std::vector<uint64_t> arguments;
    for (const ir::Instr* argument : instr.args) arguments.push_back(valueOf(argument));
    for (size_t index = 0; index < block_->params.size(); ++index) {
      values_[block_->params[index]->id] = arguments[index];
    }
    return 0;
  }

  uint64_t finish(WordPair result) {
    result_ = result;
    return 0;
  }

  uint64_t execute(const ir::Instr& instr) {
    const uint64_t a = instr.args.size() > 0 ? valueOf(instr.args[0]) : 0;
    const uint64_t b = instr.args.size() > 1 ? valueOf(instr.args[1]) : 0;
    const double x = asDouble(a), y = asDouble(b);
    // clang-format off
    switch (instr.op) {
      case Op::Const: case Op::ConstDouble: case Op::FramePointer: case Op::ThreadPointer: case Op::Param: break;
      case Op::Add: return a + b;
      case Op::Sub: return a - b;
      case Op::Mul: return a * b;
      case Op::And: return a & b;
      case Op::Or: return a | b;
      case Op::Xor: return a ^ b;
      case Op::Shl: return a << b % 64;
      case Op::Shr: return a >> b % 64;
      case Op::Sar: return static_cast<int64_t>(a) >> b % 64;
      case Op::Div: return static_cast<int64_t>(a) / static_cast<int64_t>(b);
      case Op::Mod: return static_cast<int64_t>(a) % static_cast<int64_t>(b);
      case Op::AddChecked: return checked(instr, a, b, a + b);
      case Op::SubChecked: return checked(instr, a, b, a - b);
      case Op::MulChecked: return checked(instr, a, b, a * b);
      case Op::AddOverflows: case Op::SubOverflows: case Op::MulOverflows:
        return overflows(instr.op, a, b);
      case Op::FAdd: return commuted(a, b, x + y);
      case Op::FSub: return asBits(x - y);
      case Op::FMul: return commuted(a, b, x * y);
      case Op::FDiv: return asBits(x / y);
      case Op::FSqrt: return asBits(std::sqrt(x));
      case Op::FAbs: return a & INT64_MAX;
      case Op::IntToDouble: return asBits(static_cast<double>(static_cast<int64_t>(a)));
      case Op::DoubleToInt: return std::abs(x) < 0x1p63 ? static_cast<int64_t>(x) : INT64_MIN;
      case Op::BitsToDouble: case Op::DoubleToBits: case Op::Rename: return a;
      case Op::StackBelow: return reinterpret_cast<uint64_t>(&a) < a;
      case Op::Cmp: return compareWords(instr.cond, instr.width, a, b);
      case Op::FCmp: return compareDoubles(instr.cond, x, y);
      case Op::Select: return a != 0 ? b : valueOf(instr.args[2]);
      case Op::Load: return load(a + instr.imm, instr.width);
      case Op::Store: std::memcpy(asPointer(a + instr.imm), &b, ir::bytesOf(instr.width)); break;
      case Op::Retain: case Op::ReleaseString: case Op::Release: case Op::CheckRoot:
        return refcount(instr, a, b);
      case Op::Allocate:
      case Op::Virtual:
      case Op::Hold: throw std::logic_error{"the evaluator has no heap"};
      case Op::Call: return call(instr);
      case Op::CallPhp: return takePair(runPhpFunction(asPointer(b)));
      case Op::Second: return second_;
      case Op::SlowCall: return slowCall(Stop::SlowCall, instr);
      case Op::Resolve: {
        const uint64_t known = *world().resolveCell(instr.imm);
        return known != 0 ? known : slowCall(Stop::Resolve, instr);
      }
      case Op::Guard: return a == 0 ? stop(Stop::Exit, instr) : 0;
      case Op::GuardNot: return a != 0 ? stop(Stop::Exit, instr) : 0;
      case Op::Exit: return stop(Stop::Exit, instr);
      case Op::Jump: return goTo(instr, 0);
      case Op::Branch: return goTo(instr, a == 0);
      case Op::Switch: return goTo(instr, a);
      case Op::Return: return finish({a, b});
      case Op::TailJump: return finish(runPhpFunction(&world().frame()));
    }
    // clang-format on
    return 0;
  }

  std::vector<uint64_t> values_;
  const ir::Block* block_;
  uint64_t second_ = 0;
  std::optional<WordPair> result_;
  bool ambiguous_ = false;
};

}  // namespace

std::optional<WordPair> evaluate(const ir::Unit& unit) { return Evaluator{unit}.run(); }

}  // namespace tusk::backend::testing
