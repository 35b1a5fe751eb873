#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <functional>
#include <map>
#include <sstream>

#include "ir/checker.h"
#include "ir/parser.h"
#include "ir/printer.h"
#include "opt/passes.h"
#include "opt/pipeline.h"

// Runs the cases in this folder's .txt files; docs/ir.md describes their form.
namespace tusk::opt {
namespace {

using ir::Unit;

const std::map<std::string, std::function<void(Unit&)>> kPasses = {
    {"simplify", simplifyUnit},
    {"unbox-doubles", unboxDoubles},
    {"thread-jumps", [](Unit& unit) { threadJumps(unit); }},
    {"split-guards", [](Unit& unit) { splitGuards(unit); }},
    {"gvn", numberValues},
    {"loads", [](Unit& unit) { eliminateLoads(unit, true); }},
    {"escapes",
     [](Unit& unit) {
       sinkAllocations(unit);
       lowerAllocations(unit);
     }},
    {"stores", eliminateStores},
    {"refcounts", pairRefcounts},
    {"root-checks", removeRootChecks},
    {"licm", [](Unit& unit) { hoistInvariants(unit, true); }},
    {"licm-without-guards", [](Unit& unit) { hoistInvariants(unit, false); }},
    {"ranges", applyRanges},
    {"dce", removeDeadCode},
    {"layout", layOutBlocks},
    {"pipeline", [](Unit& unit) { optimize(unit, {}); }},
};

struct Case {
  std::string name;
  std::string passes;
  std::string before;
  std::string after;
};

void PrintTo(const Case& testCase, std::ostream* out) { *out << testCase.name; }

void readCases(const std::filesystem::path& path, std::vector<Case>& cases) {
  constexpr std::string_view kTest = "--- test: ";
  constexpr std::string_view kPassList = "--- passes: ";
  std::ifstream file{path};
  std::string* section = nullptr;
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(kTest)) {
      cases.emplace_back().name = path.stem().string() + " " + line.substr(kTest.size());
      section = nullptr;
    } else if (line.starts_with(kPassList)) {
      cases.back().passes = line.substr(kPassList.size());
    } else if (line == "--- before") {
      section = &cases.back().before;
    } else if (line == "--- after") {
      section = &cases.back().after;
    } else if (line == "--- unchanged") {
      cases.back().after = cases.back().before;
    } else if (section != nullptr) {
      *section += line + "\n";
    }
  }
}

std::vector<Case> allCases() {
  std::vector<Case> cases;
  for (const auto& entry : std::filesystem::directory_iterator{CASES_DIRECTORY}) {
    if (entry.path().extension() == ".txt" && entry.path().stem() != "CMakeLists") {
      readCases(entry.path(), cases);
    }
  }
  std::ranges::sort(cases, {}, &Case::name);
  return cases;
}

std::string identifierOf(const testing::TestParamInfo<Case>& info) {
  std::string name = info.param.name;
  std::ranges::replace_if(
      name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return name;
}

class TextCase : public testing::TestWithParam<Case> {};

TEST_P(TextCase, GivesTheExpectedUnit) {
  const std::vector<std::string> noFaults;
  const ir::ParseResult actual = ir::parse(GetParam().before);
  const ir::ParseResult expected = ir::parse(GetParam().after);
  ASSERT_EQ(actual.error, "");
  ASSERT_EQ(expected.error, "");
  ASSERT_EQ(ir::check(*actual.unit), noFaults);
  std::istringstream passes{GetParam().passes};
  for (std::string pass; passes >> pass;) {
    ASSERT_TRUE(kPasses.contains(pass)) << pass;
    kPasses.at(pass)(*actual.unit);
    ASSERT_EQ(ir::check(*actual.unit), noFaults) << "after " << pass << "\n"
                                                 << ir::print(*actual.unit);
  }
  EXPECT_EQ(ir::print(*expected.unit, ir::Numbering::InOrder),
            ir::print(*actual.unit, ir::Numbering::InOrder));
}

INSTANTIATE_TEST_SUITE_P(Passes, TextCase, testing::ValuesIn(allCases()), identifierOf);

}  // namespace
}  // namespace tusk::opt
