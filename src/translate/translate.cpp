#include "translate/translate.h"

#include "translate/control_flow.h"
#include "translate/frames.h"

namespace tusk::translate {

void translate(const Request& request, ir::Unit& unit, Report& report) {
  Env env{request, unit, report};
  Activation root{request.code, request.record, 0, nullptr};
  env.activation = &root;
  enterRootFrame(env);
  if (env.isTracelet()) return translateTracelet(env, request.start);

  root.graph = &env.graphs.try_emplace(request.code.opcodes, request.code).first->second;
  // What surrounds a hot loop is compiled once it is hot itself.
  if (request.site->kind == profile::Site::Kind::Loop) {
    root.confinedTo = root.graph->blocks[root.graph->blockAt(request.start)].loop;
  }
  if (env.b.reachable()) translateRegion(env, request.start);
}

}  // namespace tusk::translate
