// Edge cases that random programs seldom hit, each run as machine code.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

#include "builder.h"
#include "machine.h"
#include "world.h"

namespace tusk::backend::testing {
namespace {

using ir::Cond;
using ir::Op;
using ir::Width;
using Value = Builder::Value;

// The inputs are the first two words of the frame.
std::string differenceOn(Builder& b, const MachineCode& code, uint64_t first, uint64_t second = 0) {
  return findDifference(b.unit, code, [&] {
    world().log.clear();
    world().frame().words[0] = first;
    world().frame().words[1] = second;
  });
}

std::vector<int64_t> edgeValues() {
  std::vector<int64_t> values{0, 3, 5, 6, 7, 10, 100, 641, 139968, 1000000007};
  for (int bit : {1, 2, 7, 8, 15, 16, 31, 32, 33, 62, 63}) {
    for (int step : {-1, 0, 1}) values.push_back((uint64_t{1} << bit) + step);
  }
  for (size_t count = values.size(); count-- > 0;) values.push_back(0 - uint64_t(values[count]));
  return values;
}

TEST(Division, ByAConstantIsExact) {
  std::mt19937_64 random;
  std::vector<int64_t> divisors = edgeValues();
  for (int i = 0; i < 200; ++i) divisors.push_back(static_cast<int64_t>(random()) >> i % 62);
  for (int64_t divisor : divisors) {
    if (divisor == 0 || divisor == -1) continue;
    Builder b;
    const Builder::Values operands{b.load(b.frame(), 0), b.constant(divisor)};
    b.emit(Op::Return, {b.emit(Op::Div, operands), b.emit(Op::Mod, operands)});
    const MachineCode code = install(b.unit);
    for (int64_t edge : edgeValues()) {
      const uint64_t multiple = edge / divisor * divisor;
      for (int64_t dividend : {uint64_t(edge), multiple, multiple - 1, multiple + 1}) {
        world().frame().words[0] = dividend;
        const WordPair result = run(code);
        ASSERT_EQ(int64_t(result.first), dividend / divisor) << dividend << " / " << divisor;
        ASSERT_EQ(int64_t(result.second), dividend % divisor) << dividend << " % " << divisor;
      }
    }
  }
}

TEST(Exit, MakesEachVirtualOnceAndFillsIt) {
  static int made = 0;
  const auto make = +[](uint64_t word) {
    ++made;
    uint64_t* start = &world().frame().words[word];
    return WordPair{reinterpret_cast<uint64_t>(start), reinterpret_cast<uint64_t>(start + 2)};
  };
  Builder b;
  const auto virtualAt = [&](int word) {
    return b.emit(Op::Virtual, {b.constant(word)}, nullptr, reinterpret_cast<int64_t>(make));
  };
  const Value input = b.load(b.frame(), 0);
  const Value first = virtualAt(4);
  const Value part = b.emit(Op::Second, {first});
  const Value second = virtualAt(8);
  const ir::Writeback stores[] = {{first, input, 0, Width::Bits64},
                                  {part, b.constant(7), 8, Width::Bits64},
                                  {second, first, 0, Width::Bits64}};
  b.emit(Op::GuardNot, {input}, b.unit.newState(stores, {}, 0));
  b.ret(input);
  const MachineCode code = install(b.unit);
  auto& words = world().frame().words;
  words[0] = 0;
  run(code);
  EXPECT_EQ(made, 0);
  words[0] = 5;
  run(code);
  EXPECT_EQ(made, 2);
  const auto at = [&](int word) { return reinterpret_cast<uint64_t>(&words[word]); };
  const std::array<uint64_t, 9> expected{at(4), 5, 8, at(7), 7, 8, at(8), at(4), 8};
  EXPECT_FALSE(std::ranges::search(world().log, expected).empty());
}

TEST(Comparison, OfMemoryWithAConstantHoldsAtEveryWidth) {
  const int64_t constants[] = {0,     1,       -1,        127,       128,        255,      256,
                               65535, 0x10000, INT32_MAX, INT32_MIN, UINT32_MAX, INT64_MIN};
  for (int cond = 0; cond < 12; ++cond) {
    for (int widths = 0; widths < 25; ++widths) {
      for (int64_t constant : constants) {
        Builder b;
        b.ret(b.compare(Cond(cond), b.load(b.frame(), 0, Width(widths / 5)), b.constant(constant),
                        Width(widths % 5)));
        const MachineCode code = install(b.unit);
        for (int64_t input : constants)
          ASSERT_EQ(differenceOn(b, code, input), "") << hotListing(code);
      }
    }
  }
}

TEST(Comparison, OfDoublesTreatsNanAsUnequal) {
  const double inputs[] = {NAN, 0.0, -0.0, 1.0, -INFINITY};
  for (Cond cond : {Cond::Eq, Cond::Ne, Cond::Lt, Cond::Le}) {
    for (Op user : {Op::Guard, Op::GuardNot, Op::Select, Op::Return}) {
      Builder b;
      Value result = b.compare(cond, b.loadDouble(b.frame(), 0), b.loadDouble(b.frame(), 8));
      if (user == Op::Select) result = b.emit(user, {result, b.constant(0), b.constant(9)});
      if (user == Op::Guard || user == Op::GuardNot) b.emit(user, {result}, b.state());
      b.ret(result);
      const MachineCode code = install(b.unit);
      for (double x : inputs) {
        for (double y : inputs) {
          EXPECT_EQ(differenceOn(b, code, std::bit_cast<uint64_t>(x), std::bit_cast<uint64_t>(y)),
                    "");
        }
      }
    }
  }
}

TEST(Addressing, ReachesOffsetsAtTheEncodingLimits) {
  world().frame().words[5] = 0x4200;
  for (int64_t offset : edgeValues()) {
    Builder b;
    Value base = b.load(b.frame(), 0);
    b.emit(Op::Return, {b.load(base, offset),
                        b.compare(Cond::AnyBits, b.load(base, offset), b.constant(0x200))});
    world().frame().words[0] = reinterpret_cast<uint64_t>(&world().frame().words[5]) - offset;
    const WordPair result = run(install(b.unit));
    EXPECT_EQ(result.first, 0x4200u) << offset;
    EXPECT_EQ(result.second, 1u) << offset;
  }
}

TEST(Jumps, CrossEveryDistanceAroundTheShortLimit) {
  for (int stores = 20; stores < 45; ++stores) {
    Builder b;
    ir::Block* filler = b.newBlock();
    ir::Block* skipped = b.newBlock();
    b.branch(b.load(b.frame(), 0), filler, skipped);
    b.block = filler;
    for (int i = 0; i < stores; ++i) {
      b.store(b.frame(), i < stores % 4 ? 0 : 16, b.frame());
    }
    b.ret(b.constant(1));
    b.block = skipped;
    b.ret(b.constant(2));
    const MachineCode code = install(b.unit);
    for (int input : {0, 1}) EXPECT_EQ(differenceOn(b, code, input), "");
  }
}

TEST(CheckedArithmetic, ExitSeesTheOperandThatWasOverwritten) {
  for (Op op : {Op::AddChecked, Op::SubChecked, Op::MulChecked}) {
    Builder b;
    Value left = b.load(b.frame(), 0);
    b.ret(b.emit(op, {left, b.load(b.frame(), 8)}, b.state({left})));
    const MachineCode code = install(b.unit);
    for (int64_t x : {INT64_MAX, INT64_MIN, int64_t{3}}) {
      for (int64_t y : {2, -2}) EXPECT_EQ(differenceOn(b, code, x, y), "");
    }
  }
}

TEST(Refcounts, ReachTheRuntimeExactlyWhenTheyMust) {
  Counted& counted = world().frame().counted[0];
  Counted& content = world().frame().counted[1];
  for (Op op : {Op::Retain, Op::ReleaseString, Op::Release, Op::CheckRoot}) {
    for (int form = 0; form < 9; ++form) {
      Builder b;
      const Value tags[] = {b.load(b.frame(), 0), b.constant(0x10a), b.constant(0x307)};
      const bool syncs = op == Op::Release || op == Op::CheckRoot;
      b.emit(op, {b.address(&counted), tags[form % 3]}, syncs ? b.state() : nullptr, form / 3);
      b.ret(b.constant(0));
      const MachineCode code = install(b.unit);
      for (uint32_t bits = 0; bits < 64; ++bits) {
        const auto prepare = [&] {
          constexpr uint32_t kTypeInfos[] = {0x07, 0x17, 0x1a, 0x407};
          world().log.clear();
          world().frame().words[0] = bits & 1 ? 0x10a : 4;
          counted = {1 + (bits >> 1 & 1), kTypeInfos[bits >> 2 & 3], &content,
                     bits & 16 ? 0x307u : 4u, 0};
          content = {1, bits & 32 ? 0x07u : 0x407u, nullptr, 0, 0};
        };
        EXPECT_EQ(findDifference(b.unit, code, prepare), "");
      }
    }
  }
}

TEST(SyncRecords, StayRightPastTheReachOfTheirIndexes) {
  constexpr int kGuards = 20000;
  Builder b;
  Value input = b.load(b.frame(), 0);
  for (int i = 0; i < kGuards; ++i) {
    b.emit(Op::GuardNot, {b.compare(Cond::Eq, input, b.constant(i))},
           b.state({input, b.constant(INT64_MAX - i)}, i));
  }
  b.ret(input);
  const MachineCode code = install(b.unit);
  for (int i = 0; i <= kGuards; i += 1000) EXPECT_EQ(differenceOn(b, code, i), "");
}

TEST(Limits, TooManySpillsThrow) {
  Builder b;
  Builder::Values values(600);
  for (Value& value : values) value = b.load(b.frame(), 0);
  for (Value value : values) b.store(b.frame(), 0, value);
  b.ret(b.constant(0));
  EXPECT_THROW(install(b.unit), std::runtime_error);
}

TEST(Limits, CodeThatDoesNotFitIsRefused) {
  Builder b;
  b.ret(b.load(b.frame(), 0));
  Placement small = placement();
  small.hot = small.hot.first(2);
  EXPECT_FALSE(generateCode(b.unit, small, stubs(), {}).fits(small));
}

}  // namespace
}  // namespace tusk::backend::testing
