#include "ir/checker.h"

#include <gtest/gtest.h>

#include "ir/parser.h"

namespace tusk::ir {
namespace {

std::string faultsOf(std::string_view text) {
  const ParseResult parsed = parse(text);
  if (parsed.unit == nullptr) return parsed.error;
  std::string all;
  for (const std::string& fault : check(*parsed.unit)) all += fault + "\n";
  return all;
}

TEST(Checker, AcceptsUnreachableBlocks) {
  EXPECT_EQ(faultsOf("Branch fp -> a, b\na:\nx = Load fp\nExit state(0)\nb:\nExit state(0)\n"
                     "dead:\ny = Add x, 1\nJump -> b"),
            "");
}

TEST(Checker, FindsEachKindOfFault) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"x = Load fp", "has no terminator"},
      {"Return 0, 4\nReturn 0, 4", "ends its block early"},
      {"Return 0", "takes 2 operands"},
      {"Return 1.5, 4", "operand 0 is of the wrong kind"},
      {"x:Double = Add 1, 2\nReturn 0, 4", "has the wrong kind of result"},
      {"Store<Bits32> fp, 1.5\nReturn 0, 4", "narrows a double"},
      {"x = FCmp<Gt> 1.5, 2.5\nReturn x, 4", "takes only Eq, Ne, Lt or Le"},
      {"x = Call\ny = Load fp\nz = Second x\nReturn y, z", "does not directly follow its call"},
      {"Call 1, 2, 3, 4, 5, 6, 7\nReturn 0, 4", "has too many operands"},
      {"Exit", "needs a state"},
      {"Return 0, 4 state(0)", "cannot have a state"},
      {"Exit state(0, store(1.5, 0, 0))", "write-back with the wrong kind"},
      {"Branch fp -> a\na:\nReturn 0, 4", "wrong number of targets"},
      {"a:\nJump -> a", "leads to the entry"},
      {"Jump 1.5 -> a\na(x):\nReturn x, 4", "does not match its target's parameters"},
      {"Branch fp -> a, b\na:\nJump -> b\nb:\nReturn 0, 4", "several predecessors"},
      {"Branch fp -> a, b\na:\nJump -> c\nb:\nJump -> d\nc:\nJump -> d\nd:\nJump -> c",
       "more than one entry"},
      {"x = Add x, 1\nReturn x, 4", "does not dominate"},
      {"Branch fp -> a, b\na:\nx = Load fp\nReturn x, 4\nb:\nExit state(0, retain(x, 776))",
       "does not dominate"},
      {"a hoistExit(0, store(fp, 0, x)):\nJump 0 -> b\nb(x):\nJump x -> b", "does not dominate"},
  };
  for (const auto& [text, fault] : cases) {
    EXPECT_NE(faultsOf(text).find(fault), std::string::npos) << text << "\n" << faultsOf(text);
  }
}

TEST(Checker, FindsAUseOfARemovedInstruction) {
  const ParseResult parsed = parse("x = Load fp\nReturn x, 4");
  auto& instrs = parsed.unit->entry()->instrs;
  instrs.erase(instrs.begin());
  EXPECT_EQ(check(*parsed.unit).size(), 1u);
}

}  // namespace
}  // namespace tusk::ir
