
#include "translate/driver/control_flow.h"
#include "translate/families/families.h"
#include "translate/families/strings.h"

namespace tusk::translate {

bool translateEcho(Env& env) {
  const Operand operand = zend::op1(*env.op);
  if (!canBeString(expectedOf(env, operand, env.profile->op1))) return false;
  const Input input = readForString(env, operand, env.profile->op1);
  const Piece text = borrowAsString(env, input);
  env.call(helper::echo, {text.value.payload});
  const Drop drops[] = {text.drop};
  env.release(drops, true);
  return true;
}

bool translateFinallyCall(Env& env) {
  const uint32_t offset = env.op->result.var;
  const uint32_t depth = env.activation->depth;
  env.state.drop(depth, offset);
  env.state.setBare(depth, offset, env.b.constant(0), Width::Bits64);
  env.state.setBare(depth, offset + kExtraOffset, env.b.constant(env.activation->indexOf(*env.op)),
                    Width::Bits32);
  goTo(env, *zend::jumpTargetOf(*env.op));
  return true;
}

// With an exception on its way, the engine leaves the frame.
bool translateFinallyReturn(Env& env) {
  const uint32_t offset = env.op->op1.var;
  Instr* caller =
      env.state.bare(env.b, env.activation->depth, offset + kExtraOffset, Width::Bits32);
  std::vector<const zend_op*> successors;
  zend::appendSuccessors(env.code(), *env.op, successors);
  for (const zend_op* successor : successors) {
    Instr* isCaller =
        env.b.compare(Cond::Eq, caller, env.activation->indexOf(*successor) - 1, Width::Bits32);
    Path other = env.split(isCaller, successor == successors.back() ? ir::kAlmostAlways : 0.5);
    if (env.b.reachable()) env.state.drop(env.activation->depth, offset);
    goTo(env, *successor);
    env.resume(std::move(other));
  }
  leaveToInterpreter(env);
  return true;
}

bool translateDefined(Env& env) {
  Instr* isDefined =
      env.call(helper::isConstantDefined, {env.b.pointer(Z_STR_P(zend::op1(*env.op).literal))});
  finishTest(env, env.b.isNotZero(isDefined));
  return true;
}

}  // namespace tusk::translate
