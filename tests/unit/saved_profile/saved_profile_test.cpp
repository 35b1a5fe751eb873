#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "saved_profile/file.h"
#include "saved_profile/merge.h"
#include "saved_profile/summary.h"
#include "saved_profile/text.h"

namespace tusk::saved_profile {
namespace {

constexpr std::string_view kSample = R"(tusk-profile 1 php 8.2
function Cart::total#00ff 1 0 class Cart 7
site 0 0
site 4 1
loop 4 7 810 810 1 900
op 0 7 810 0 0 0 0 0 0
op 5 70 900 840 0 820 3 1 2 2 method Item::price 60 code {closure}@cart.php#1a 8
function tax#0abc 0 0 none - 900
op 0 900 0 0 0 0 0 0 1
end
)";

std::string withBody(std::string_view lines) {
  return "tusk-profile 1 php 8.2\nfunction f#1 0\n" + std::string{lines} + "\nend\n";
}

template <typename Action>
std::string refusalOf(Action action) {
  try {
    action();
    return "accepted";
  } catch (const Error& error) {
    return error.what();
  }
}

std::string refusalOfText(std::string_view text) {
  return refusalOf([&] { parse(text); });
}

std::string merged(std::string_view first, std::string_view second) {
  Profile profile = parse(withBody(first));
  merge(profile, parse(withBody(second)));
  return print(profile);
}

TEST(Text, ReadsEveryField) {
  const Function function = parse(kSample).functions.at("Cart::total#00ff");
  EXPECT_EQ(function.mostArguments, 1);
  EXPECT_EQ(function.scopes, (Targets{{{Target::Kind::Class, "Cart", 7}}, 0}));
  EXPECT_TRUE(function.sites.at(4).hoistingFailed);
  EXPECT_EQ(function.loops.at(4), (Loop{7, {{0x810, 0x810}, {1, 0x900}}}));
  const Targets callees{
      {{Target::Kind::Method, "Item::price", 60}, {Target::Kind::Code, "{closure}@cart.php#1a", 8}},
      2};
  EXPECT_EQ(function.oplines.at(5), (Opline{70, 0x900, 0x840, 0, 0x820, 3, 1, 2, callees}));
}

TEST(Text, PrintsWhatItRead) { EXPECT_EQ(print(parse(kSample)), kSample); }

TEST(Text, ReadsAFileThatAnEditorHasSaved) {
  std::string text = "\xef\xbb\xbf";
  for (const char character : kSample)
    text += character == '\n' ? std::string{" \r\n\r\n"} : std::string{character};
  EXPECT_EQ(parse(text), parse(kSample));
}

TEST(Text, RefusesEveryTruncation) {
  for (size_t size = kSample.find('\n'); size < kSample.size() - 1; ++size)
    EXPECT_EQ(refusalOfText(kSample.substr(0, size)),
              "it is truncated: its last line is not \"end\"");
}

TEST(Text, RefusesOtherFiles) {
  EXPECT_EQ(refusalOfText("\n"), "it is empty");
  EXPECT_EQ(refusalOfText("<?php echo 1;"), "it is not a Tusk profile");
  EXPECT_EQ(refusalOfText("tusk-profile 2 anything"),
            "it has format version 2, and this Tusk reads version 1");
}

TEST(Text, NamesTheDamagedLine) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"op 0 1", "3, a field is missing"},
      {"site 0 0 0", "3, there are too many fields"},
      {"site -1 0", "3, a field is not a number from 0 to 4294967295"},
      {"op 0 1 10000 0 0 0 0 0 0", "3, a field is not a number from 0 to 65535"},
      {"site 2 0\nsite 2 0", "4, an opline is out of order"},
      {"function f#1 0", "3, a function comes a second time"},
      {"function g\x1b#1 0", "3, a name has a control character"},
      {"function g#1 0 0 thing A 1", "3, a target's kind is unknown"},
      {"function g#1 0 0 class A 0", "3, a target's count is 0"},
      {"function g#1 0 0 class A 1 class B 1 class C 1 class D 1 class E 1",
       "3, there are too many targets"},
      {"jump 1", "3, the first word is unknown"},
      {"end", "4, there is text after the end"},
  };
  for (const auto& [lines, cause] : cases)
    EXPECT_EQ(refusalOfText(withBody(lines)), "it is damaged: on line " + std::string{cause});
}

TEST(Merge, AddsCountsAndUnitesTypes) {
  EXPECT_EQ(merged("site 0 0\nloop 1 2 10 20\nop 0 5 10 0 1 0 3 0 1",
                   "site 0 1\nloop 1 3 20 20\nop 0 6 20 40 2 4 3 9 2\nop 1 1 0 0 0 0 0 0 0"),
            withBody("site 0 1\nloop 1 5 30 20\nop 0 11 30 40 3 4 3 9 3\nop 1 1 0 0 0 0 0 0 0"));
}

TEST(Merge, StopsCountsAtTheirLimitAndNotesPositionsThatDiffer) {
  EXPECT_EQ(merged("op 0 4294967290 0 0 0 0 3 0 0", "op 0 9 0 0 0 0 4 0 0"),
            withBody("op 0 4294967295 0 0 0 0 255 0 0"));
}

TEST(Merge, KeepsTheMostFrequentTargets) {
  EXPECT_EQ(merged("op 0 1 0 0 0 0 0 0 0 1 class A 5 class B 2 class C 7",
                   "op 0 1 0 0 0 0 0 0 0 0 class D 9 class A 1 class E 3"),
            withBody("op 0 2 0 0 0 0 0 0 0 3 class A 6 class C 7 class D 9 class E 3"));
}

TEST(Merge, RefusesAnotherPhpVersion) {
  Profile profile{"8.5", {}};
  EXPECT_EQ(refusalOf([&] { merge(profile, parse(kSample)); }),
            "it was saved by PHP 8.2, not by PHP 8.5");
}

TEST(Summary, ListsTheBusiestFunctions) {
  EXPECT_EQ(summarize(parse(kSample), 1),
            "PHP 8.2: 2 functions profiled, 1 of them optimized\n\n"
            "  executed  oplines  regions  function\n"
            "       900        1        0  tax\n");
}

class Files : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(directory.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(directory); }
  std::string path() const { return directory + "/app.profile"; }

  std::string directory = testing::TempDir() + "tusk-profile-XXXXXX";
};

TEST_F(Files, ReplacesAFileWithoutTouchingTheOldOne) {
  writeFile(path(), {"8.5", {}});
  std::filesystem::create_hard_link(path(), directory + "/old");
  writeFile(path(), parse(kSample));
  EXPECT_EQ(readFile(path()), parse(kSample));
  EXPECT_EQ(readFile(directory + "/old").phpVersion, "8.5");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator{directory}, {}), 2);
}

TEST_F(Files, SaysWhyItCannot) {
  EXPECT_EQ(refusalOf([&] { readFile(path()); }), "No such file or directory");
  EXPECT_EQ(refusalOf([&] { writeFile(path() + "/below", {}); }), "No such file or directory");
  EXPECT_EQ(refusalOf([&] { readFile(directory); }), "it is not a regular file");
  EXPECT_EQ(refusalOf([&] { writeFile(directory, {}); }), "it is not a regular file");
  std::ofstream{path()} << kSample;
  std::filesystem::resize_file(path(), kFileSizeLimit + 1);
  EXPECT_EQ(refusalOf([&] { readFile(path()); }), "it is larger than the limit of 64 MB");
}

}  // namespace
}  // namespace tusk::saved_profile
