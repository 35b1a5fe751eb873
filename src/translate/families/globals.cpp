#include "translate/driver/control_flow.h"
#include "translate/families/families.h"
#include "translate/families/truth.h"
#include "translate/state/lookups.h"

namespace tusk::translate {

bool translateReadGlobal(Env& env) {
  const zend_op& op = *env.op;
  const zend_string* name = zend::globalNamedBy(op);
  if (name == nullptr) return false;
  const GlobalField hint = wordFor(env, keyFor(helper::referToGlobal).named(name));
  Instr* variable = env.call(helper::findGlobal, {env.b.pointer(name), env.b.addressOf(hint)});
  const bool isQuiet = op.opcode != ZEND_FETCH_R;
  const Input input = readMemory(env, variable, field::kAnywhere, env.profile->element,
                                 isQuiet ? Undefined::Allowed : Undefined::Warns);
  if (op.opcode == ZEND_ISSET_ISEMPTY_VAR) {
    finishTest(env, isSetOrEmpty(env, input));
    return true;
  }
  const Value value = undefinedAsNull(env, input.value);
  retain(env.b, value);
  env.setResult(value);
  return true;
}

}  // namespace tusk::translate
