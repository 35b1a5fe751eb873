#include "translate/driver/work.h"

namespace tusk::translate {
namespace {

constexpr double kLeastCountedOplines = 24;
// A run may end early, so a long loop is not taken at its word.
constexpr double kMostCountedOplines = 400;

bool isCounted(const Env& env, double oplines) {
  return env.job.options.countsWork && oplines >= kLeastCountedOplines;
}

void addWork(Env& env, double oplines) {
  Builder& b = env.b;
  const int64_t index = env.job.record.cache->isShared() ? 1 : 0;
  const GlobalField work = field::kWork.plus(index * int64_t{sizeof(uint64_t)});
  b.store(work, b.add(b.load(work), static_cast<int64_t>(std::min(oplines, kMostCountedOplines))));
}

}  // namespace

// Without calls, its oplines may take an instruction each.
void countWorkOfLoop(Env& env, const region::Loop& loop, const profile::LoopProfile& seen) {
  if (!env.job.options.countsWork || !loop.makesCalls) return;
  const std::vector<profile::OplineSnapshot>& oplines = env.function().oplines;
  const uint32_t iterations = std::max(oplines[seen.header].count.get(), 1U);
  double perIteration = 0;
  for (uint32_t index = seen.first; index <= seen.last; ++index)
    perIteration += std::min(oplines[index].count.get(), iterations);
  perIteration /= iterations;
  if (isCounted(env, perIteration)) addWork(env, perIteration);
}

void countWorkOfEntry(Env& env) {
  if (!isCounted(env, env.report.oplinesPerRun)) return;
  std::vector<ir::Block*>& blocks = env.b.unit().blocks;
  env.b.setBlock(env.b.unit().newBlock());
  env.b.setOrigin(0);
  addWork(env, env.report.oplinesPerRun);
  env.b.jump(blocks.front(), {});
  std::swap(blocks.front(), blocks.back());
}

}  // namespace tusk::translate
