#include "runtime/property_handlers.h"

#include "translate/driver/control_flow.h"
#include "translate/families/families.h"
#include "translate/state/bindings.h"
#include "translate/state/frames.h"
#include "translate/state/lookups.h"
#include "translate/state/observers.h"
#include "translate/state/operands.h"
#include "zend/observers.h"
#include "zend/property_hooks.h"

namespace tusk::translate {
namespace {

struct Operands {
  Input object;
  Input name;
};

std::optional<Operands> readOperands(Env& env) {
  const Operand object = zend::op1(*env.op);
  const Operand name = zend::op2(*env.op);
  const profile::OplineSnapshot& seen = *env.profile;
  if (object.isConstant() || seen.op1.indirect() ||
      !expectedOf(env, name, seen.op2).mayBe(types::String) ||
      (object.isSlot() && !expectedOf(env, object, seen.op1).mayBe(types::Object))) {
    return std::nullopt;
  }
  Operands access;
  access.object = object.isSlot() ? readAs(env, object, seen.op1, types::Object)
                                  : Input{object, thisValue(env), {}, {}};
  access.name = readAs(env, name, seen.op2, types::String);
  return access;
}

// Only a literal name has a slot in the run-time cache.
Instr* cacheOffset(Env& env, uint32_t flags) {
  return env.b.constant(env.op->op2_type == IS_CONST ? env.op->extended_value & ~flags
                                                     : runtime::kNoCacheSlot);
}

bool meetsHooks(const Env& env) {
  return env.job.options.directCallbacks && !env.isTracelet() &&
         std::ranges::any_of(env.profile->targetsOrNone().known(), [](const auto& entry) {
           return zend::hasHooks(*static_cast<zend::Class>(entry.target.get()));
         });
}

// Until the opline's cache says so, the engine calls the hook from C, and makes the object a root.
// Observers see only such a call, and not those that follow.
void requireCachedHook(Env& env, zend::Class ce, const zend_function& hook) {
  Builder& b = env.b;
  if (zend::hasObservers()) env.requireUsually(isUnobserved(env, b.pointer(&hook), hook));
  Instr* cache = loadRunTimeCache(env);
  env.requireUsually(b.isNotZero(cache));
  const int64_t slot = env.op->extended_value & ~ZEND_FETCH_REF;
  Instr* cachedClass = b.load(cache, field::kCacheSlot.plus(slot));
  Instr* way = b.load(cache, field::kCacheSlot.plus(slot + int64_t{sizeof(void*)}));
  env.requireUsually(b.compare(Cond::Eq, cachedClass, b.pointer(ce)));
  env.requireUsually(b.compare(Cond::AnyBits, way, zend::kCachedGetHookBit));
}

// For the classes that the profile has seen. Returns true if no other can come.
bool callGetHooks(Env& env, Input object) {
  const std::optional<zend::Class> scope = knownScope(env);
  if (!scope) return false;
  const profile::Targets& seen = env.profile->targetsOrNone();
  const double share = 1.0 / static_cast<double>(seen.known().size());
  for (const profile::Targets::Entry& entry : seen.known()) {
    const auto* ce = static_cast<zend::Class>(entry.target.get());
    const zend_function* hook =
        env.mayPointTo(ce)
            ? zend::findPlainGetHook(ce, Z_STR_P(zend::op2(*env.op).literal), *scope, env.code())
            : nullptr;
    if (hook == nullptr || profile::recordOf(*hook) == nullptr) continue;
    if (seen.only() != nullptr) {
      object.value = requireClass(env, object.value, ce);
      requireCachedHook(env, ce, *hook);
      callGetHook(env, *hook, object, 1);
      return true;
    }
    Path other =
        env.split(env.b.compare(Cond::Eq, classOf(env, object.value), env.b.pointer(ce)), share);
    Input known = object;
    known.value.type = types::Object.withClass(ce, true);
    if (env.b.reachable()) requireCachedHook(env, ce, *hook);
    if (env.b.reachable()) callGetHook(env, *hook, known, 1);
    goToNext(env);
    env.resume(std::move(other));
  }
  return false;
}

}  // namespace

bool translateFetchThroughHandler(Env& env) {
  // The engine runs a get hook as it runs a method, without the native stack or a count of $this.
  const bool mayRunHook = zend::kHasPropertyHooks && env.op->opcode != ZEND_FETCH_OBJ_IS &&
                          env.op->op2_type == IS_CONST;
  const bool callsHooks = mayRunHook && meetsHooks(env);
  const std::optional<Operands> access = readOperands(env);
  if (!access) return false;
  if (callsHooks && Z_TYPE_P(zend::op2(*env.op).literal) == IS_STRING &&
      callGetHooks(env, access->object))
    return true;
  if (mayRunHook)
    env.requireUsually(
        env.b.isZero(env.b.load(classOf(env, access->object.value), field::kClassHookCount)));
  const bool mayGet = env.job.options.directCallbacks && env.op->op2_type == IS_CONST;
  const Helper& reader = env.op->opcode == ZEND_FETCH_OBJ_IS ? helper::peekProperty
                         : mayGet                            ? helper::readOrGetProperty
                                                             : helper::readProperty;
  Instr* call = env.call(reader, {access->object.value.payload, access->name.value.payload,
                                  cacheOffset(env, ZEND_FETCH_REF)});
  const Value result = makePair(env.b, call, types::Plain);
  const Drop drops[] = {discard(env, access->name), discard(env, access->object)};
  env.setResult(result);
  env.release(drops, true);
  return true;
}

bool translateIssetThroughHandler(Env& env) {
  const std::optional<Operands> access = readOperands(env);
  if (!access) return false;
  const uint32_t asksIfEmpty = env.op->extended_value & ZEND_ISEMPTY;
  Instr* answer =
      env.call(helper::testProperty, {access->object.value.payload, access->name.value.payload,
                                      cacheOffset(env, ZEND_ISEMPTY), env.b.constant(asksIfEmpty)});
  const Drop drops[] = {discard(env, access->name), discard(env, access->object)};
  if (!zend::isSmartBranch(*env.op)) env.setResult(makeValue(env.b, types::False));
  env.release(drops, true);
  finishTest(env, env.b.isNotZero(answer));
  return true;
}

}  // namespace tusk::translate
