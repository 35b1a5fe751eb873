#include "translate/translate.h"

#include "translate/driver/control_flow.h"
#include "translate/driver/work.h"
#include "translate/state/frames.h"

namespace tusk::translate {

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
  countWorkOfEntry(env);
}

}  // namespace tusk::translate
