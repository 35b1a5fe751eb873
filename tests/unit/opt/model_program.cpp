#include "model_program.h"

#include <algorithm>
#include <array>
#include <random>

#include "model_heap.h"

namespace tusk::opt::model {
namespace {

using namespace ir;

// Each variable is a parameter of every join.
enum Variable { FirstWord = 0, Words = 4, Object = Words, Payload, Tag, DoubleBits, VariableCount };
using Variables = std::array<Instr*, VariableCount>;

struct Place {
  Instr* base;
  int64_t offset;
  AliasSet classes;
};

class Generator {
 public:
  Generator(Unit& unit, uint32_t seed) : unit_{unit}, random_{seed}, block_{unit.newBlock()} {}

  void generate(int statements) {
    variables_.fill(constant(1));
    variables_[Object] = constant(kObjects);
    variables_[Tag] = constant(kLongTag);
    variables_[FirstWord] = load({constant(kElements), 0, alias::Element});
    variables_[FirstWord + 1] = load({constant(kElements), 8, alias::Element});
    while (statements-- > 0) statement(0);
    if (chance(2)) {
      emit(Op::Return, {word(), constant(kLongTag)});
    } else {
      emit(Op::Exit, {});
    }
  }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  bool chance(int oneIn) { return below(oneIn) == 0; }
  template <typename T>
  T oneOf(std::initializer_list<T> items) {
    return items.begin()[below(static_cast<int>(items.size()))];
  }

  Instr* constant(int64_t value) { return unit_.constant(value); }
  Instr*& word() { return variables_[below(Words)]; }
  Instr* operand() {
    if (chance(2)) return word();
    return constant(chance(12) ? oneOf<int64_t>({255, 256, 0xffffffff, INT64_MAX, INT64_MIN})
                               : below(10) - 1);
  }

  State* newState() {
    std::vector<Writeback> stores;
    for (int count = below(3); count > 0; --count) {
      stores.push_back({unit_.framePointer(), variables_[below(VariableCount)], 8 * below(4),
                        oneOf({Width::Bits64, Width::Bits32})});
    }
    return unit_.newState(stores, {}, random_());
  }

  Instr* emit(Op op, std::initializer_list<Instr*> args) {
    Instr* instr = unit_.newInstr(op, args);
    if (instr->has(Exits | Syncs)) {
      if (state_ == nullptr || chance(2)) state_ = newState();
      instr->state = state_;
    }
    instr->block = block_;
    block_->instrs.push_back(instr);
    return instr;
  }

  Instr* compare(Cond cond, Instr* lhs, Instr* rhs, Width width = Width::Bits64) {
    Instr* instr = emit(Op::Cmp, {lhs, rhs});
    instr->cond = cond;
    instr->width = width;
    return instr;
  }

  Instr* anyWidthComparison() {
    const auto cond = static_cast<Cond>(below(12));
    const Width width = chance(4) ? static_cast<Width>(below(5)) : Width::Bits64;
    Instr* lhs = word();
    return compare(cond, lhs, operand(), width);
  }

  Instr* load(const Place& place, int64_t offset = 0, Width width = Width::Bits64) {
    Instr* instr = emit(Op::Load, {place.base});
    instr->imm = place.offset + offset;
    instr->reads = place.classes;
    instr->width = width;
    return instr;
  }

  void store(const Place& place, Instr* value, int64_t offset = 0, Width width = Width::Bits64) {
    Instr* instr = emit(Op::Store, {place.base, value});
    instr->imm = place.offset + offset;
    instr->writes = place.classes;
    instr->width = width;
  }

  Place zval(bool holdsObject) {
    const int64_t slot = holdsObject ? 0 : kZvalBytes;
    if (chance(2)) return {variables_[Object], kPropertiesOffset + slot, alias::Property};
    if (chance(2)) return {unit_.framePointer(), slot, alias::Frame};
    if (chance(2)) return {unit_.framePointer(), kCalleeOffset + slot, alias::Stack};
    return {unit_.framePointer(), kGlobalsOffset + slot, alias::Global};
  }

  Place element() {
    Instr* index = chance(2) ? emit(Op::And, {word(), constant(kElementCount - 1)}) : word();
    emit(Op::Guard, {compare(Cond::Below, index, constant(kElementCount))});
    return {emit(Op::Add, {constant(kElements), emit(Op::Mul, {index, constant(8)})}), 0,
            alias::Element};
  }

  void statement(int depth) {
    constexpr int kMaxDepth = 3;
    switch (below(depth < kMaxDepth ? 13 : 10)) {
      case 0:
      case 1:
        return arithmetic();
      case 2:
        return otherValue();
      case 3:
      case 4:
        return read();
      case 5:
      case 6:
        return write();
      case 7:
        return countedCopy(depth);
      case 8:
        return chance(3) ? rareEffect() : read();
      case 9:
        return guard();
      case 10:
        return loop(depth + 1);
      default:
        return diamond(depth + 1);
    }
  }

  void statements(int depth, int most) {
    for (int count = below(most + 1); count > 0; --count) statement(depth);
  }

  void arithmetic() {
    using enum Op;
    const Op op =
        oneOf({Add, Sub, Mul, And, And, Or, Xor, Shl, Shr, Sar, Div, Mod, AddChecked, AddChecked,
               SubChecked, MulChecked, AddOverflows, SubOverflows, MulOverflows});
    Instr* rhs = operand();
    if (op == Div || op == Mod) {
      emit(Guard, {compare(Cond::Gt, rhs, constant(0))})->protectsNothing = true;
    }
    Instr*& target = word();
    target = emit(op, {chance(2) ? target : word(), rhs});
  }

  void otherValue() {
    Instr*& target = word();
    switch (below(5)) {
      case 0:
        target = operand();
        return;
      case 1:
        target = emit(Op::Add, {anyWidthComparison(), constant(2 * below(2))});
        return;
      case 2:
        target = emit(Op::Select, {anyWidthComparison(), operand(), operand()});
        return;
      case 3:
        target = load({variables_[Object], kClassOffset, alias::Immutable});
        return;
      default:
        Instr* bits = chance(3) ? load(element()) : variables_[DoubleBits];
        Instr* sum =
            emit(Op::FAdd, {emit(Op::BitsToDouble, {bits}), emit(Op::IntToDouble, {word()})});
        variables_[DoubleBits] = emit(Op::DoubleToBits, {sum});
    }
  }

  void read() {
    if (chance(4)) {
      const Place place = element();
      word() = load(place, 0, chance(2) ? Width::Bits64 : static_cast<Width>(below(5)));
      return;
    }
    const bool wantsObject = chance(3);
    const Place place = zval(wantsObject);
    Instr* tag = load(place, kTagOffset, Width::Bits32);
    if (chance(4)) {
      variables_[Payload] = load(place);
      variables_[Tag] = tag;
      return;
    }
    Instr* expected = constant(wantsObject ? kObjectTag : kLongTag);
    emit(Op::Guard, {compare(Cond::Eq, tag, expected, oneOf({Width::Bits32, Width::Bits8}))});
    (wantsObject ? variables_[Object] : word()) = load(place);
  }

  void write() {
    if (chance(3)) {
      const Place place = element();
      Instr* value = chance(4) ? variables_[DoubleBits] : word();
      return store(place, value, 0, chance(2) ? Width::Bits64 : static_cast<Width>(below(5)));
    }
    const bool isObject = chance(4);
    const Place place = zval(isObject != chance(12));
    store(place, isObject ? variables_[Object] : word());
    store(place, constant(isObject ? kObjectTag : kLongTag), kTagOffset, Width::Bits32);
  }

  void release(Instr* payload, Instr* tag) { emit(Op::Release, {payload, tag})->imm = below(2); }

  void countedCopy(int depth) {
    const bool isObject = chance(2);
    Instr* payload = variables_[isObject ? Object : Payload];
    Instr* tag = isObject ? constant(kObjectTag) : variables_[Tag];
    emit(Op::Retain, {payload, tag});
    if (chance(4)) {
      variables_[Payload] = payload;
      variables_[Tag] = tag;
      return;
    }
    statements(depth + 1, depth < 4 ? 2 : 0);
    release(payload, tag);
  }

  void rareEffect() {
    switch (below(5)) {
      case 2:
        emit(Op::Call, {})->power = Power::BailsOut;
        return;
      case 0:
        emit(Op::CallPhp, {word(), unit_.framePointer()});
        return;
      case 1:
        word() = load({variables_[Object], 0, alias::Refcount}, 0, Width::Bits32);
        return;
      default:
        release(variables_[Payload], variables_[Tag]);
    }
  }

  void guard() {
    Instr* lhs = word();
    Instr* condition =
        chance(4) ? anyWidthComparison() : compare(oneOf({Cond::Ne, Cond::Lt}), lhs, constant(9));
    emit(Op::Guard, {condition})->protectsNothing = true;
  }

  Block* newBlock(const Block& like, double share) {
    Block* block = unit_.newBlock();
    block->weight = like.weight * share;
    block->cold = like.cold;
    return block;
  }

  Block* newJoin(double share) {
    Block* join = newBlock(*block_, share);
    for (int i = 0; i < VariableCount; ++i) unit_.newParam(*join, Rep::Word);
    return join;
  }

  void enter(Block* block, const Variables& variables) {
    block_ = block;
    variables_ = variables;
    std::copy_n(block->params.begin(), std::min(block->params.size(), variables_.size()),
                variables_.begin());
    state_ = nullptr;
  }

  void jump(Block* target, Instr* counter = nullptr) {
    std::vector<Instr*> args(variables_.begin(), variables_.end());
    if (counter != nullptr) args.push_back(counter);
    Instr* instr = emit(Op::Jump, {});
    instr->args = unit_.copy<Instr*>(args);
    instr->targets = unit_.copy<Block*>({&target, 1});
  }

  std::array<Block*, 2> branch(Instr* condition) {
    const std::array targets{newBlock(*block_, 0.5), newBlock(*block_, 0.5)};
    Instr* instr = emit(Op::Branch, {condition});
    instr->targets = unit_.copy<Block*>(targets);
    instr->protectsNothing = true;
    return targets;
  }

  // Sometimes the sides yield constants that a second branch tests, as an inlined predicate does.
  void diamond(int depth, Instr* condition = nullptr) {
    const bool isPredicate = chance(3);
    Block* join = newJoin(1);
    const auto sides = branch(condition != nullptr ? condition : anyWidthComparison());
    const Variables before = variables_;
    for (Block* side : sides) {
      enter(side, before);
      const bool isSlow = side == sides[1] && chance(4);
      side->cold |= isSlow;
      if (isSlow) emit(Op::SlowCall, {});
      statements(depth, 2);
      if (isPredicate && !chance(5)) variables_[FirstWord] = constant(2 + below(2));
      if (side == sides[1] && chance(12)) {
        emit(Op::Exit, {});
      } else {
        jump(join);
      }
    }
    enter(join, before);
    if (!isPredicate) return;
    Instr* isTrue = compare(Cond::Eq, variables_[FirstWord], constant(3), Width::Bits8);
    if (chance(4)) {
      emit(Op::Guard, {isTrue});
    } else {
      diamond(depth + 1, isTrue);
      variables_[FirstWord] = constant(below(4));
    }
  }

  void loop(int depth) {
    const bool countsUp = chance(2);
    Instr* limit = emit(Op::And, {operand(), constant(3)});
    Block* header = newJoin(4);
    Instr* counter = unit_.newParam(*header, Rep::Word);
    if (!chance(4)) block_->hoistExit = newState();
    jump(header, countsUp ? constant(0) : limit);
    enter(header, variables_);
    if (chance(2)) word() = counter;
    statements(depth, 2);
    const auto [body, done] = branch(countsUp ? compare(Cond::Lt, counter, limit)
                                              : compare(Cond::Ge, counter, constant(0)));
    const Variables atTest = variables_;
    enter(body, atTest);
    statements(depth, 4);
    jump(header, emit(countsUp ? Op::AddChecked : Op::SubChecked, {counter, constant(1)}));
    enter(done, atTest);
    done->weight = header->weight / 4;
  }

  Unit& unit_;
  std::mt19937 random_;
  Block* block_;
  Variables variables_{};
  State* state_ = nullptr;
};

}  // namespace

void generateProgram(Unit& unit, uint32_t seed, int statements) {
  Generator{unit, seed}.generate(statements);
}

}  // namespace tusk::opt::model
