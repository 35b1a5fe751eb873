#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "ir/cfg.h"
#include "ir/checker.h"
#include "ir/printer.h"
#include "model_machine.h"
#include "model_program.h"
#include "opt/pipeline.h"

namespace tusk::opt {
namespace {

constexpr int kHeapsPerProgram = 4;

uint32_t programCount() {
  const char* setting = std::getenv("TUSK_TEST_PROGRAMS");
  return setting != nullptr ? std::atoi(setting) : 2000;
}

PipelineOptions optionsFor(uint32_t seed) {
  PipelineOptions options;
  options.full = seed % 16 != 0;
  options.hoistGuards = seed % 3 != 0;
  if (seed % 4 == 1) options.disabledPasses = seed * 2654435761u >> 16;
  return options;
}

// Throws at the first difference.
void compareWithOriginal(const ir::Unit& unit, const std::vector<model::Outcome>& original) {
  if (const auto faults = ir::check(unit); !faults.empty())
    throw std::runtime_error{faults.front()};
  for (size_t heap = 0; heap < original.size(); ++heap) {
    const uint64_t seen = model::run(unit, heap).atEnd;
    if (seen != original[heap].atEnd &&
        std::ranges::count(original[heap].atHoistExits, seen) == 0) {
      throw std::runtime_error{"another outcome on heap " + std::to_string(heap)};
    }
  }
}

TEST(Pipeline, KeepsWhatRandomProgramsDo) {
  for (uint32_t seed = 0; seed < programCount(); ++seed) {
    ir::Unit unit;
    model::generateProgram(unit, seed, 2 + static_cast<int>(seed % 11));
    std::vector<model::Outcome> original;
    for (int heap = 0; heap < kHeapsPerProgram; ++heap) original.push_back(model::run(unit, heap));

    std::string_view lastPass;
    PipelineOptions options = optionsFor(seed);
    options.afterPass = [&](std::string_view pass, const ir::Unit& result) {
      lastPass = pass;
      compareWithOriginal(result, original);
    };
    try {
      optimize(unit, options);
      compareWithOriginal(unit, original);
    } catch (const std::runtime_error& error) {
      FAIL() << "seed " << seed << ", after " << lastPass << ": " << error.what() << "\n"
             << ir::print(unit);
    }
    ASSERT_EQ(ir::Cfg{unit}.order().size(), unit.blocks.size()) << "seed " << seed;
    ASSERT_TRUE(std::ranges::none_of(unit.blocks, &ir::Block::hoistExit)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace tusk::opt
