#include "translate/translate.h"

#include "translate/driver/control_flow.h"
#include "translate/state/frames.h"

namespace tusk::translate {
namespace {

// Below this, the one instruction would be a noticeable part of a run.
constexpr double kLeastCountedOplines = 24;
// A run may end early, so a long loop is not taken at its word.
constexpr double kMostCountedOplines = 400;

// In a new entry block, since the figure is known only when all else has been translated.
void countWork(Env& env) {
  Builder& b = env.b;
  std::vector<ir::Block*>& blocks = b.unit().blocks;
  const int64_t index = env.job.record.cache->isShared() ? 1 : 0;
  const GlobalField work = field::kWork.plus(index * int64_t{sizeof(uint64_t)});
  const double oplines = std::min(env.report.oplinesPerRun, kMostCountedOplines);
  b.setBlock(b.unit().newBlock());
  b.setOrigin(0);
  b.store(work, b.add(b.load(work), static_cast<int64_t>(oplines)));
  b.jump(blocks.front(), {});
  std::swap(blocks.front(), blocks.back());
}

}  // namespace

void translate(const Job& job, KeyDrafts& keys, ir::Unit& unit, Report& report) {
  Env env{job, keys, unit, report};
  Activation root{job.snapshot.root(), 0, nullptr};
  env.activation = &root;
  enterRootFrame(env);
  if (env.isTracelet()) return translateTracelet(env, job.start);

  root.graph = &env.graphs.try_emplace(job.code.opcodes, job.code).first->second;
  // What surrounds a hot loop is compiled once it is hot itself.
  if (job.isLoop) {
    root.confinedTo = root.graph->blocks[root.graph->blockAt(job.start)].loop;
  }
  if (env.b.reachable()) translateRegion(env, job.start);
  if (job.options.countsWork && report.oplinesPerRun >= kLeastCountedOplines) countWork(env);
}

}  // namespace tusk::translate
