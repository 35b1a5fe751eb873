// Prints the time that each phase of the back end takes on random programs of several sizes.
#include <fmt/core.h>

#include <chrono>
#include <map>

#include "machine.h"
#include "random_program.h"

namespace tusk::backend::testing {
namespace {

using Clock = std::chrono::steady_clock;

struct Totals {
  std::map<std::string_view, double> nanoseconds;
  double instructions = 0;
  double hot = 0;
  double cold = 0;
  double data = 0;
};

// Keeps each phase's best time, which is the least disturbed by other processes.
void measure(ir::Unit& unit, Totals& totals) {
  constexpr int kRepeats = 5;
  std::map<std::string_view, double> best;
  Clock::time_point start;
  const auto afterPhase = [&](std::string_view phase) {
    const double elapsed = std::chrono::duration<double, std::nano>{Clock::now() - start}.count();
    double& time = best.try_emplace(phase, elapsed).first->second;
    time = std::min(time, elapsed);
    start = Clock::now();
  };
  MachineCode code;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    start = Clock::now();
    code = generateCode(unit, placement(), stubs(), {.afterPhase = afterPhase});
  }
  for (const auto& [phase, time] : best) totals.nanoseconds[phase] += time;
  for (const ir::Block* block : unit.blocks) totals.instructions += block->instrs.size();
  totals.hot += code.hot.size();
  totals.cold += code.cold.size();
  totals.data += code.data.size();
}

void report(int statements) {
  const int units = std::max(60000 / statements, 5);
  Totals totals;
  for (int seed = 0; seed < units; ++seed) {
    Builder b;
    buildRandomProgram(b, seed, statements);
    measure(b.unit, totals);
  }
  const double count = totals.instructions;
  fmt::print("{:6.0f} instructions a unit; for each, ns:", count / units);
  for (const auto& [phase, time] : totals.nanoseconds)
    fmt::print(" {} {:.0f}", phase, time / count);
  fmt::print("; bytes: hot {:.2f} cold {:.2f} data {:.2f}\n", totals.hot / count,
             totals.cold / count, totals.data / count);
}

}  // namespace
}  // namespace tusk::backend::testing

int main() {
  for (int statements : {6, 200, 2000, 25000}) tusk::backend::testing::report(statements);
}
