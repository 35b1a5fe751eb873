#include "random_program.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "world.h"

namespace tusk::backend::testing {
namespace {

using ir::Cond;
using ir::Op;
using ir::Rep;
using ir::Width;
using Value = Builder::Value;
using Values = Builder::Values;

class ProgramGenerator {
 public:
  ProgramGenerator(Builder& b, uint64_t seed, int statements)
      : b_{b}, random_{seed}, budget_{statements} {}

  void run() {
    window_ = pick({3, 6, 12, 25, 50});
    callPercent_ = pick({0, 0, 3, 12});
    b_.block->cold = chance(2);
    for (int i = 0; i < 3; ++i) {
      words_.push_back(b_.load(b_.frame(), 8 * i));
      doubles_.push_back(b_.emit(Op::IntToDouble, {b_.load(b_.frame(), 8 * i, Width::Bits8)}));
    }
    while (budget_ > 0) statement();
    for (int i = 0; i < window_; ++i) b_.store(b_.frame(), 8 * i, anyValue());
    leave();
    if (chance(30)) std::shuffle(b_.unit.blocks.begin() + 1, b_.unit.blocks.end(), random_);
  }

 private:
  struct Address {
    Value base;
    int64_t offset;
  };

  // Forgets the values that are defined within it.
  class Scope {
   public:
    explicit Scope(ProgramGenerator& g) : g_{g} { ++g_.depth_; }
    ~Scope() {
      g_.words_.resize(words_);
      g_.doubles_.resize(doubles_);
      g_.lastState_ = nullptr;
      --g_.depth_;
    }

   private:
    ProgramGenerator& g_;
    size_t words_ = g_.words_.size();
    size_t doubles_ = g_.doubles_.size();
  };

  int below(size_t limit) { return random_() % limit; }
  bool chance(int percent) { return below(100) < percent; }
  template <typename T>
  T pick(std::initializer_list<T> items) {
    return items.begin()[below(items.size())];
  }
  Value recent(const Values& values) {
    return values[values.size() - 1 - below(std::min<size_t>(window_, values.size()))];
  }
  void define(Value value) { (value->rep == Rep::Double ? doubles_ : words_).push_back(value); }
  Width width() { return chance(50) ? Width::Bits64 : static_cast<Width>(below(5)); }
  Region& region() { return *world().regions[below(World::kRegionCount)]; }

  Value regionAddress() {
    Region& chosen = region();
    const bool isThreads = world().hasThreads && &chosen == &world().thread();
    return isThreads ? b_.unit.threadPointer() : b_.address(&chosen);
  }

  Value constant() {
    if (chance(60)) return b_.constant(below(12) - 2);
    if (chance(20)) return b_.constant(uint64_t{1} << below(64));
    if (chance(10)) return regionAddress();
    return b_.constant(pick<int64_t>({127,
                                      128,
                                      -128,
                                      -129,
                                      255,
                                      256,
                                      0xff00,
                                      65535,
                                      32768,
                                      INT32_MAX,
                                      INT32_MIN,
                                      UINT32_MAX,
                                      INT64_MAX,
                                      INT64_MIN,
                                      4095,
                                      4096,
                                      -4096,
                                      0xfff000,
                                      0x1000001,
                                      0xffff1234,
                                      0x00ff00ff00ff00ff,
                                      1000003,
                                      static_cast<int64_t>(random_())}));
  }

  Value word() {
    if (chance(18)) return constant();
    if (chance(12)) return loadWord();
    if (chance(3)) return b_.emit(Op::DoubleToBits, {real()});
    if (chance(5)) return b_.emit(pick({Op::Add, Op::Sub, Op::And, Op::Shl}), {word(), constant()});
    if (chance(3)) return b_.emit(Op::Add, {word(), word()});
    if (chance(2)) return frameAddress();
    return recent(words_);
  }

  Value real() {
    if (chance(15)) {
      return b_.unit.constantDouble(pick<double>({0.0, -0.0, 1.0, -2.5, 1e300, 0.1, 3.0}));
    }
    if (chance(85)) return recent(doubles_);
    const Address at = address();
    if (chance(50)) return b_.loadDouble(at.base, at.offset);
    return b_.emit(Op::BitsToDouble, {b_.load(at.base, at.offset)});
  }

  Value anyValue() { return chance(30) ? real() : word(); }
  Value valueOf(Rep rep) { return rep == Rep::Double ? real() : word(); }
  Value masked(int64_t mask) { return b_.emit(Op::And, {recent(words_), b_.constant(mask)}); }

  Value frameAddress() {
    return chance(50) ? b_.frame() : b_.emit(Op::Add, {b_.frame(), b_.constant(8 * below(32))});
  }

  Address address() {
    Value base = chance(50) ? frameAddress() : regionAddress();
    if (chance(15)) base = b_.load(regionAddress(), offsetof(Region, self));
    if (chance(25)) {
      Value index = masked(15);
      if (chance(20)) index = b_.emit(Op::Add, {index, b_.constant(below(4))});
      if (chance(70)) index = b_.emit(Op::Shl, {index, b_.constant(below(5))});
      base = b_.emit(Op::Add, chance(50) ? Values{base, index} : Values{index, base});
    }
    const int64_t detour = chance(10) ? pick<int64_t>({8, -300, INT32_MAX, int64_t{1} << 40}) : 0;
    if (detour != 0) base = b_.emit(Op::Add, {base, b_.constant(detour)});
    return {base, (chance(80) ? 8 * below(24) : below(1000)) - detour};
  }

  Value loadWord() {
    const Address at = address();
    return b_.load(at.base, at.offset, width());
  }

  Value condition() {
    switch (below(12)) {
      case 0:
        return word();
      case 1:
      case 2:
        return b_.compare(pick({Cond::Eq, Cond::Ne, Cond::Lt, Cond::Le}), real(), real());
      case 3:
        return b_.emit(pick({Op::AddOverflows, Op::SubOverflows, Op::MulOverflows}),
                       {word(), word()});
      case 4:
        return b_.compare(pick({Cond::Eq, Cond::Ne}), condition(), b_.constant(0), width());
      case 5:
        if (chance(50)) return b_.emit(Op::Xor, {condition(), b_.constant(1)});
        return b_.compare(Cond::Eq, b_.emit(Op::Mod, {word(), b_.constant(1 << below(4))}),
                          b_.constant(0), width());
      case 6:
      case 7:
        return b_.compare(static_cast<Cond>(below(12)), loadWord(), constant(), width());
      default:
        return b_.compare(static_cast<Cond>(below(12)), word(), word(), width());
    }
  }

  ir::State* state() {
    if (lastState_ != nullptr && chance(40)) return lastState_;
    std::vector<ir::Writeback> stores(below(chance(10) ? 2 * window_ : 5));
    for (ir::Writeback& store : stores) {
      store = {chance(80) ? frameAddress() : word(), anyValue(), below(4) * 16 - 16, width()};
    }
    std::vector<ir::PendingRetain> retains(chance(20) ? below(3) : 0);
    for (ir::PendingRetain& retain : retains) retain = {word(), word()};
    const uint64_t token = chance(3) ? kLeavingToken : chance(50) ? 1 : random_() >> 1;
    return lastState_ = b_.unit.newState(stores, retains, token);
  }

  void arithmetic() {
    const Op op = pick(
        {Op::Add, Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Shl, Op::Shr, Op::Sar});
    define(b_.emit(op, {word(), word()}));
  }

  void checkedArithmetic() {
    const auto operand = [&] {
      if (chance(8)) return word();
      return chance(30) ? b_.constant(below(5) - 2) : b_.emit(Op::Sar, {word(), b_.constant(33)});
    };
    Values operands{operand(), operand()};
    if (chance(15)) operands[1] = operands[0];
    ir::State* exit = chance(50) ? state() : b_.state({operands[chance(20)], anyValue()});
    define(b_.emit(pick({Op::AddChecked, Op::SubChecked, Op::MulChecked}), operands, exit));
  }

  void division() {
    Value divisor = constant();
    if (chance(40) || divisor->imm == 0 || divisor->imm == -1) {
      divisor = b_.emit(Op::Or, {b_.emit(Op::And, {word(), b_.constant(~1)}), b_.constant(4)});
    }
    define(b_.emit(pick({Op::Div, Op::Mod}), {word(), divisor}));
  }

  void doubleArithmetic() {
    if (chance(60)) {
      return define(b_.emit(pick({Op::FAdd, Op::FSub, Op::FMul, Op::FDiv}), {real(), real()}));
    }
    if (chance(50)) return define(b_.emit(pick({Op::FSqrt, Op::FAbs, Op::DoubleToInt}), {real()}));
    define(b_.emit(chance(80) ? Op::IntToDouble : Op::BitsToDouble, {word()}));
  }

  void store() {
    const Address at = address();
    const Width size = width();
    if (chance(25)) return b_.store(at.base, at.offset, real());
    if (chance(60)) return b_.store(at.base, at.offset, word(), size);
    Values operands{b_.load(at.base, at.offset, chance(90) ? size : width()), word()};
    if (chance(10)) store();
    if (chance(30)) std::swap(operands[0], operands[1]);
    b_.store(at.base, at.offset,
             b_.emit(pick({Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor}), operands), size);
  }

  void guard() {
    if (chance(4)) {
      b_.emit(pick({Op::Guard, Op::GuardNot}), {condition()}, state());
    } else if (chance(10)) {
      b_.emit(Op::Guard, {b_.constant(5)}, state());
    } else {
      b_.emit(Op::GuardNot, {b_.compare(Cond::Eq, word(), b_.constant(77))}, state());
    }
  }

  void refcount() {
    Value payload = b_.address(&region().counted[below(kCountedValues / 2)]);
    if (chance(80)) payload = b_.emit(Op::Add, {payload, masked(3 * kCountedBytes)});
    Value tag = chance(40) ? b_.constant(pick({4, 0x106, 0x307, 0x10a})) : word();
    const Op op = pick({Op::Retain, Op::ReleaseString, Op::Release, Op::Release, Op::CheckRoot});
    const bool syncs = (ir::infoOf(op).flags & ir::Syncs) != 0;
    b_.emit(op, {payload, tag}, syncs ? state() : nullptr, syncs ? below(3) : 0);
  }

  void slowCall() {
    if (chance(50)) {
      const auto cell = (world().hasThreads ? 0 : reinterpret_cast<int64_t>(&region())) +
                        static_cast<int64_t>(offsetof(Region, cells) + 8 * below(kResolveCells));
      return define(b_.emit(Op::Resolve, {word()}, state(), cell));
    }
    Values arguments(below(5));
    for (Value& argument : arguments) argument = word();
    const int64_t high = chance(50) ? 0 : random_() & ~kArgumentCountMask;
    define(b_.emit(Op::SlowCall, arguments, state(), high | arguments.size()));
  }

  Value phpTarget() {
    if (chance(40)) return b_.constant(reinterpret_cast<int64_t>(&phpFunction));
    return b_.load(chance(50) ? b_.frame() : regionAddress(), offsetof(Region, phpFunction));
  }

  void definePair(Value call) {
    define(call);
    if (chance(70)) define(b_.emit(Op::Second, {call}));
  }

  void call() {
    switch (below(4)) {
      case 0:
        return define(b_.call(takeOneWord, {word()}));
      case 1:
        return definePair(b_.call(takeSixWords, {word(), word(), word(), word(), word(), word()}));
      case 2:
        return define(b_.call(
            takeMixed, {real(), word(), real(), real(), real(), real(), real(), real(), real()},
            Rep::Double));
      default: {
        Value target = phpTarget();
        if (chance(20)) store();
        return definePair(b_.emit(Op::CallPhp, {target, chance(60) ? frameAddress() : word()}));
      }
    }
  }

  void leave() {
    if (chance(15)) {
      b_.emit(Op::TailJump, {phpTarget()});
    } else if (chance(30)) {
      b_.emit(Op::Exit, {}, state());
    } else {
      b_.emit(Op::Return, {word(), word()});
    }
  }

  ir::Block* blockAfter(const ir::Block* parent, double share) {
    return b_.newBlock(parent->weight * share, parent->cold ? chance(95) : chance(25));
  }

  ir::Block* blockLike(const ir::Block* model, double factor = 1) {
    return b_.newBlock(model->weight * factor, model->cold != chance(2));
  }

  void addParams(ir::Block* block) {
    for (int count = below(chance(20) ? window_ : 4); count > 0; --count) {
      b_.unit.newParam(*block, chance(30) ? Rep::Double : Rep::Word);
    }
  }

  Values argumentsFor(const ir::Block* block) {
    Values arguments;
    for (Value param : block->params) arguments.push_back(valueOf(param->rep));
    return arguments;
  }

  void enter(ir::Block* block) {
    b_.block = block;
    for (Value param : block->params) define(param);
  }

  void body() {
    for (int count = below(chance(70) ? 4 : 14); count > 0 && budget_ > 0; --count) statement();
  }

  void fork(int ways) {
    ir::Block* parent = b_.block;
    std::vector<ir::Block*> arms(ways);
    for (ir::Block*& arm : arms) arm = blockAfter(parent, pick({0.05, 0.5, 0.95}));
    if (ways == 2) {
      Value test = condition();
      if (chance(20)) define(test);
      b_.branch(test, arms[0], arms[1]);
    } else {
      b_.terminate(Op::Switch, {chance(5) ? b_.constant(2) : masked(ways - 1)}, arms);
    }
    ir::Block* join = blockLike(parent);
    addParams(join);
    for (ir::Block* arm : arms) {
      const Scope scope{*this};
      enter(arm);
      body();
      arm != arms[0] && chance(4) ? leave() : b_.jump(join, argumentsFor(join));
    }
    enter(join);
  }

  void loop() {
    ir::Block* parent = b_.block;
    ir::Block* header = blockLike(parent, pick({1, 10}));
    addParams(header);
    Values arguments = argumentsFor(header);
    arguments.push_back(b_.constant(0));
    Value counter = b_.unit.newParam(*header, Rep::Word);
    b_.jump(header, arguments);
    enter(header);

    const Value limit = b_.constant(below(4));
    ir::Block* rest = blockLike(header);
    ir::Block* after = blockLike(parent);
    ++depth_;
    body();
    --depth_;
    b_.branch(b_.compare(Cond::Lt, counter, limit), rest, after);
    {
      const Scope scope{*this};
      enter(rest);
      body();
      if (chance(25)) {
        ir::Block* arms[] = {blockAfter(rest, 0.5), blockAfter(rest, 0.5)};
        b_.branch(condition(), arms[0], arms[1]);
        repeatFrom(arms[0], header);
        b_.block = arms[1];
      }
      repeatFrom(b_.block, header);
    }
    enter(after);
  }

  void repeatFrom(ir::Block* latch, ir::Block* header) {
    const Scope scope{*this};
    b_.block = latch;
    body();
    Values arguments = argumentsFor(header);
    for (Value& argument : arguments) {
      Value sibling = header->params[below(header->params.size())];
      if (chance(40) && sibling->rep == argument->rep) argument = sibling;
    }
    arguments.back() = b_.emit(Op::Add, {header->params.back(), b_.constant(1)});
    b_.jump(header, arguments);
  }

  void statement() {
    --budget_;
    if (chance(b_.block->cold ? 15 : callPercent_)) return call();
    const int choice = below(depth_ < 4 ? 100 : 86);
    if (choice < 24) return arithmetic();
    if (choice < 30) return checkedArithmetic();
    if (choice < 33) return division();
    if (choice < 46) return doubleArithmetic();
    if (choice < 51) return define(loadWord());
    if (choice < 63) return store();
    if (choice < 67) return define(condition());
    if (choice < 72) return define(b_.emit(Op::Select, {condition(), word(), word()}));
    if (choice < 78) return guard();
    if (choice < 83) return refcount();
    if (choice < 86) return slowCall();
    if (choice < 94) return fork(2);
    if (choice < 95) return fork(4);
    loop();
  }

  Builder& b_;
  std::mt19937_64 random_;
  int budget_;
  int window_ = 0;  // How far back operands come from, which sets the register pressure.
  int callPercent_ = 0;
  int depth_ = 0;
  Values words_;
  Values doubles_;
  ir::State* lastState_ = nullptr;
};

}  // namespace

void buildRandomProgram(Builder& builder, uint64_t seed, int statements) {
  ProgramGenerator{builder, seed, statements}.run();
}

}  // namespace tusk::backend::testing
