#include "translate/state/observers.h"

#include "runtime/bindings.h"
#include "runtime/calls.h"
#include "translate/driver/control_flow.h"
#include "translate/state/bindings.h"
#include "zend/observers.h"

namespace tusk::translate {

Instr* isUnobserved(Env& env, Instr* func, const zend_function& signature) {
  Builder& b = env.b;
  const auto [first, second] = zend::observerSlotsOf(signature);
  Builder::Label done;
  Instr* cache = loadRunTimeCache(env, func, signature);
  ir::Block* lacksCache = b.branch(b.isNotZero(cache), 1 - kObservedShare);
  const auto differenceAt = [&](uint32_t slot) {
    Instr* word = b.load(cache, field::kCacheSlot.plus(slot * int64_t{sizeof(void*)}));
    return b.emit(Op::Xor, word, zend::kUnobserved);
  };
  Instr* difference = differenceAt(first);
  if (second != first) difference = b.emit(Op::Or, {difference, differenceAt(second)});
  b.jump(done, {b.isZero(difference)});
  b.setBlock(lacksCache);
  b.jump(done, {b.constant(0)});
  return b.bind(done);
}

void letObserversBegin(Env& env) {
  if (!zend::hasObservers()) return;
  Builder& b = env.b;
  const auto& function = reinterpret_cast<const zend_function&>(env.code());
  Builder::Label done;
  Instr* isQuiet = env.unlessStressed(isUnobserved(env, loadFunc(env), function));
  b.orJump(b.isZero(isQuiet), done, kObservedShare);
  // Without the state's stores, which would take the opline from an interpreter's frame.
  const Value outcome = makePair(
      b, env.callAsIs(Helper::observedEntry(), {env.frame().address, env.hasReceived}), types::Any);
  b.orJump(b.compare(Cond::Ne, outcome.tag, runtime::kTagGoOn, Width::Bits32), done, 0.5);
  b.terminate(Op::Return, {outcome.payload, outcome.tag});
  b.bind(done);
}

void letObserversEnd(Env& env) {
  if (!zend::hasObservers() || env.activation->caller != nullptr) return;
  if (!env.job.prologue && env.isTracelet()) return leaveToInterpreter(env);
  Path unobserved = env.split(env.job.prologue ? env.hasReceived : env.b.constant(1), 0.1);
  returnToInterpreter(env);
  env.resume(std::move(unobserved));
}

void evictCachedHook(Env& env) {
  if (!zend::kHasPropertyHooks || !zend::hasObservers()) return;
  Builder& b = env.b;
  const auto* flag = &runtime::shadowFlagOf(Z_STR_P(zend::op2(*env.op).literal));
  if (*flag == 0)
    return env.require(b.isZero(b.load(b.pointer(flag), field::kShadowFlag)), ExitReason::Type,
                       true);
  Builder::Label done;
  Instr* cache = loadRunTimeCache(env);
  b.orJump(b.isNotZero(cache), done);
  b.store(cache, field::kCacheSlot.plus(env.op->extended_value & ~ZEND_FETCH_REF), b.constant(0));
  b.jump(done);
  b.bind(done);
}

}  // namespace tusk::translate
