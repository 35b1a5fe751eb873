#include <gtest/gtest.h>

#include <random>

#include "ir/checker.h"
#include "ir/parser.h"
#include "ir/printer.h"

namespace tusk::ir {
namespace {

constexpr std::string_view kEveryFeature = R"(b0 weight(2.5) hoistExit(3, store(fp, 80, 1.0)):
  v0 = Load fp imm(80) reads(Frame) origin(7)
  v1 = Load<Bits32> v0 imm(-8) reads(AnyZval|Volatile)
  v2:Double = Load 0x7f0000001000
  v3 = Cmp<Below,Bits8> v1, -9223372036854775808
  Guard v3 protectsNothing state(-1, store<Bits32>(fp, -16, v1), store(v0, 0, v2), retain(v0, 776))
  Jump 0, -0.0 -> b1
b1(v4, v5:Double) weight(1e+30):
  v6:Double = FMul v5, double(0x7ff8000000000001)
  v7 = FCmp<Le> v6, 5e-324
  Branch v7 -> b2, b3
b2:
  v8 = Call v4, v6 imm(0x12345678) reads(All) writes(Heap)
  v9 = Second v8
  Call
  Release<ThroughReference> v8, v9 state(0)
  Jump v9, 1e+100 -> b1
b3 cold:
  Switch v4 -> b4, b5
b4:
  Exit state(4)
b5:
  Return v4, 4
)";

TEST(Text, PrintsWhatItParses) {
  const ParseResult parsed = parse(kEveryFeature);
  ASSERT_EQ(parsed.error, "");
  EXPECT_EQ(check(*parsed.unit), std::vector<std::string>{});
  EXPECT_EQ(print(*parsed.unit, Numbering::InOrder), kEveryFeature);
  EXPECT_EQ(print(*parse(print(*parsed.unit)).unit, Numbering::InOrder), kEveryFeature);
}

TEST(Text, TakesNamesCommentsAndAnUnlabelledEntry) {
  const ParseResult parsed = parse("; a note\n sum = Add fp, 1 ; another\n\n Return sum, 4");
  ASSERT_EQ(parsed.error, "");
  EXPECT_EQ(print(*parsed.unit, Numbering::InOrder), "b0:\n  v0 = Add fp, 1\n  Return v0, 4\n");
}

TEST(Text, SaysWhatIsWrongAndWhere) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"", "line 1: the text has no block"},
      {"b0:\n Leap", "line 2: expected an instruction, found `Leap`"},
      {"x = Const", "line 1: expected an instruction, found `Const`"},
      {"Return x, 4\nExit", "line 1: the value `x` is never defined"},
      {"Jump -> away", "line 1: the block `away` is never defined"},
      {"x = Add 1, 2\nx = Add 1, 2", "line 2: `x` is defined twice"},
      {"x = Guard 1", "line 1: Guard has no result"},
      {"Return 1,", "line 1: expected a name before the line ends"},
      {"Return 9223372036854775808",
       "line 1: expected an integer of 64 bits, found `9223372036854775808`"},
      {"Load fp reads(Pile)", "line 1: expected an alias class, found `Pile`"},
      {"Exit state(0", "line 1: expected `)` before the line ends"},
      {"Exit \x01", "line 1: expected the end of the line, found `?`"},
  };
  for (const auto& [text, error] : cases) {
    const ParseResult parsed = parse(text);
    EXPECT_EQ(parsed.error, error);
    EXPECT_EQ(parsed.unit, nullptr);
  }
}

TEST(Text, SurvivesDamagedText) {
  std::mt19937 random{1};
  for (int round = 0; round < 20000; ++round) {
    std::string text{kEveryFeature};
    for (int edits = 1 + round % 3; edits > 0; --edits) {
      const size_t at = random() % text.size();
      const std::string piece = round % 5 == 0 ? std::string(1, static_cast<char>(random()))
                                               : text.substr(random() % text.size(), random() % 4);
      text.replace(at, random() % 4, piece);
    }
    const ParseResult parsed = parse(text);
    ASSERT_NE(parsed.unit == nullptr, parsed.error.empty()) << text;
    if (parsed.unit == nullptr) continue;
    check(*parsed.unit);
    ASSERT_EQ(parse(print(*parsed.unit)).error, "") << text;
  }
}

}  // namespace
}  // namespace tusk::ir
