#include "ir/cfg.h"

#include <gtest/gtest.h>

#include "ir/parser.h"

namespace tusk::ir {
namespace {

TEST(Cfg, FindsDominatorsAndNestedLoops) {
  const ParseResult parsed = parse(R"(
      Jump -> outer
    outer:
      Branch fp -> enter, done
    done:
      Return 0, 4
    enter:
      Jump -> inner
    inner:
      Branch fp -> again, leave
    again:
      Jump -> inner
    leave:
      Jump -> outer
    dead:
      Jump -> inner)");
  const Unit& unit = *parsed.unit;
  enum { Entry, Outer, Done, Enter, Inner, Again, Leave, Dead };
  const auto& at = unit.blocks;

  const Cfg cfg{unit};
  EXPECT_FALSE(cfg.isReachable(at[Dead]));
  EXPECT_EQ(cfg.predecessors(at[Inner]).size(), 2u);
  EXPECT_EQ(cfg.latches(at[Outer]).front(), at[Leave]);
  EXPECT_EQ(cfg.immediateDominator(at[Inner]), at[Enter]);
  EXPECT_TRUE(cfg.dominates(at[Outer], at[Leave]));
  EXPECT_FALSE(cfg.dominates(at[Enter], at[Done]));
  EXPECT_FALSE(cfg.dominates(at[Leave], at[Outer]));

  const LoopForest forest{unit, cfg};
  ASSERT_EQ(forest.loops().size(), 2u);
  const Loop& inner = forest.loops()[0];
  const Loop& outer = forest.loops()[1];
  EXPECT_EQ(inner.parent, &outer);
  EXPECT_EQ(inner.members, (std::vector{at[Inner], at[Again]}));
  EXPECT_EQ(outer.members, (std::vector{at[Outer], at[Enter], at[Inner], at[Leave]}));
  EXPECT_TRUE(forest.contains(outer, at[Again]));
  EXPECT_FALSE(forest.contains(inner, at[Leave]));
  EXPECT_EQ(forest.loopOf(at[Done]), nullptr);
}

}  // namespace
}  // namespace tusk::ir
