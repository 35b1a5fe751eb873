#include "translate/driver/control_flow.h"
#include "translate/families/families.h"
#include "translate/state/lookups.h"

namespace tusk::translate {
namespace {

// Does the work of the CATCH opline, and goes on behind it.
void enterCatch(Env& env, const zend_op& clause, const Input& thrown) {
  const zend_op& own = *env.op;
  const profile::OplineSnapshot& seen = *env.profile;
  const Operand variable = zend::resultOf(clause);
  Place place;
  if (variable.isLocal()) {
    constexpr Type kDirect = types::Stored - types::Reference;
    place = requireType(env, locate(env, variable, {}), kDirect, kDirect);
  }
  if (!env.b.reachable()) return;
  const Value exception = take(env, thrown);
  env.beginOpline(clause, env.function().oplines[env.activation->indexOf(clause)]);
  if (variable.isLocal()) overwrite(env, place, exception);
  env.release({{variable.isLocal() ? place.value : exception, ir::RootCheck::Direct}});
  goToNext(env);
  env.op = env.report.current = &own;
  env.profile = &seen;
}

Instr* reportsOnlyFatalErrors(Builder& b, Instr* level) {
  return b.compare(Cond::NoBits, level, ~int64_t{E_FATAL_ERRORS});
}

void setErrorLevel(Builder& b, Instr* level) {
  auto [base, field] = b.placeOf(field::kErrorLevel);
  field.width = Width::Bits32;
  b.store(base, field, level);
}

}  // namespace

bool translateBeginSilence(Env& env) {
  Builder& b = env.b;
  Instr* level = b.load(field::kErrorLevel);
  // The first `@` of a request has the engine note the setting, to restore it at the end.
  Builder::Label noted;
  b.orJump(b.isZero(reportsOnlyFatalErrors(b, level)), noted, ir::kLikely);
  Instr* setting = b.load(field::kErrorLevelSetting);
  env.requireUsually(b.isNotZero(setting));
  env.requireUsually(b.isNotZero(b.load(setting, field::kSettingIsModified)));
  b.jump(noted);
  b.bind(noted);
  setErrorLevel(b, b.emit(Op::And, level, E_FATAL_ERRORS));
  env.setResult(makeValue(b, types::Long, level));
  return true;
}

bool translateEndSilence(Env& env) {
  Builder& b = env.b;
  const Operand operand = zend::op1(*env.op);
  Slot& slot = env.slot(operand);
  env.state.load(b, slot);
  Instr* before = wordOf(b, slot.value);
  env.consume(operand);
  Instr* level = b.load(field::kErrorLevel);
  Instr* restores = b.emit(
      Op::And, {reportsOnlyFatalErrors(b, level), b.isZero(reportsOnlyFatalErrors(b, before))});
  setErrorLevel(b, b.emit(Op::Select, {restores, before, level}));
  return true;
}

// An exception that the same function catches is never the engine's current one.
bool translateThrow(Env& env) {
  Builder& b = env.b;
  const Operand operand = zend::op1(*env.op);
  const zend_op* clause = zend::directCatchOf(env.code(), *env.op);
  const bool hasPendingCall = env.state.stack.size() > env.activation->depth + 1;
  if (clause == nullptr || hasPendingCall || env.isTracelet() || !operand.isSlot() ||
      !expectedOf(env, operand, env.profile->op1).mayBe(types::Object))
    return false;
  const Input thrown = readAs(env, operand, env.profile->op1, types::Object);
  env.require(isInstanceOf(env, thrown.value, zend_ce_throwable));
  env.require(b.isZero(b.load(b.pointer(&zend_throw_exception_hook), field::kEngineHook)));
  env.require(b.isZero(b.load(field::kEarlierException)));
  for (; clause != nullptr && b.reachable(); clause = zend::jumpTargetOf(*clause)) {
    Instr* matches = env.call(helper::isInstanceOfName,
                              {classOf(env, thrown.value), b.pointer(zend::op1(*clause).literal)});
    Path other = env.split(b.isNotZero(matches), probabilityOf(env, clause[1]));
    enterCatch(env, *clause, thrown);
    env.resume(std::move(other));
  }
  env.requireUsually(b.constant(0));
  return true;
}

}  // namespace tusk::translate
