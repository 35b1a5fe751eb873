#include "random_program.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "machine.h"
#include "world.h"

namespace tusk::backend::testing {
namespace {

void expectAgreement(uint64_t seed, int statements) {
  SCOPED_TRACE("seed " + std::to_string(seed));
  CodegenOptions options{.verify = true, .afterPhase = {}, .baselineProcessor = seed % 3 == 0};
  world().hasThreads = seed % 4 == 1;
  world().isSpread = seed % 5 < 2;
  if (world().hasThreads) options.threads = kThreadModel;
  Builder b;
  buildRandomProgram(b, seed, statements);
  MachineCode code;
  ASSERT_NO_THROW(code = install(b.unit, options));
  for (uint64_t input : {seed, ~seed}) {
    ASSERT_EQ(findDifference(b.unit, code, [&] { world().reset(input); }), "");
  }
  world().hasThreads = world().isSpread = false;
}

uint64_t fromEnvironment(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

TEST(RandomPrograms, RunAsTheyEvaluate) {
  const uint64_t first = fromEnvironment("TUSK_FIRST_SEED", 0);
  const uint64_t end = first + fromEnvironment("TUSK_SEED_COUNT", 5000);
  for (uint64_t seed = first; seed < end && !HasFailure(); ++seed) {
    expectAgreement(seed, 3 << seed % 7);
  }
}

TEST(RandomPrograms, LargeOnesRunAsTheyEvaluate) {
  for (uint64_t seed = 0; seed < 3; ++seed) expectAgreement(seed, 15000);
}

}  // namespace
}  // namespace tusk::backend::testing
