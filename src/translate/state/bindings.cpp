#include "translate/state/bindings.h"

#include "runtime/bindings.h"
#include "translate/state/frames.h"
#include "translate/state/lookups.h"

namespace tusk::translate {
namespace {

// These two get their cache when they are made, and keep its address in themselves.
bool isClosureOrScript(const zend_op_array& code) {
  return code.function_name == nullptr || (code.fn_flags & ZEND_ACC_CLOSURE) != 0;
}

// Whether the running function is the only one in the request with these oplines, and lasts as
// long.
bool hasOneCache(Env& env) {
  const zend_op_array& code = env.code();
  if (isClosureOrScript(code) || (code.fn_flags & ZEND_ACC_TRAIT_CLONE) != 0 ||
      (code.scope != nullptr && (code.scope->ce_flags & ZEND_ACC_TRAIT) != 0)) {
    return false;
  }
  if (env.frame().exactFunction) return true;
  if (env.isTracelet() || env.function().sawClosure) return false;
  Instr* flags = env.b.load(loadFunc(env), field::kFunctionFlags);
  env.require(env.b.compare(Cond::NoBits, flags, ZEND_ACC_CLOSURE), ExitReason::Type, true);
  return true;
}

Instr* loadSlot(Env& env) {
  Builder& b = env.b;
  Builder::Label done;
  Builder::Label unbound;
  Instr* cache = loadRunTimeCache(env);
  if (!isClosureOrScript(env.code())) b.orJump(b.isNotZero(cache), unbound);
  Instr* bound = b.load(cache, field::kCacheSlot.plus(runtime::bindingSlotOf(*env.op)));
  b.orJump(env.unlessStressed(b.isNotZero(bound)), unbound);
  b.jump(done, {bound});
  b.bind(unbound);
  Instr* found = env.call(helper::bindName, {b.pointer(env.op), loadFunc(env)});
  env.require(b.isNotZero(found));
  b.jump(done, {found});
  return b.bind(done);
}

}  // namespace

Instr* loadRunTimeCache(Env& env) {
  return loadRunTimeCache(env, loadFunc(env), reinterpret_cast<const zend_function&>(env.code()));
}

Instr* loadRunTimeCache(Env& env, Instr* func, const zend_function& signature) {
  Builder& b = env.b;
  const bool isBuiltin = signature.type == ZEND_INTERNAL_FUNCTION;
  // An offset is for good, but an address may be the request's.
  const auto place = reinterpret_cast<int64_t>(ZEND_MAP_PTR(signature.common.run_time_cache));
  const bool isFixed = func->isConst(reinterpret_cast<int64_t>(&signature)) && (place & 1) != 0;
  Instr* cache = isFixed ? b.constant(place) : b.load(func, field::kFunctionCache);
  if (!isBuiltin && isClosureOrScript(signature.op_array)) return cache;
  Builder::Label done;
  ir::Block* direct = b.branch(b.compare(Cond::AnyBits, cache, 1), ir::kLikely);
  b.jump(done,
         {b.load(b.emit(Op::Add, {b.load(field::kMapPointerBase), cache}), field::kMappedPointer)});
  b.setBlock(direct);
  b.jump(done, {cache});
  return b.bind(done);
}

Instr* loadBinding(Env& env) {
  if (!hasOneCache(env)) return loadSlot(env);
  const runtime::Key key = keyFor(helper::resolveBinding)
                               .about(env.admit(&env.function().record))
                               .numbered(runtime::bindingSlotOf(*env.op));
  return resolve(env, helper::resolveBinding, key, {env.b.pointer(env.op), loadFunc(env)});
}

void requireGlobalCallee(Env& env, const zend_string* qualifiedName, const zend_function* callee) {
  Builder& b = env.b;
  const auto* flag = &runtime::shadowFlagOf(qualifiedName);
  if (*flag != 0 || !env.job.record.cache->isShared() || !hasOneCache(env)) {
    Instr* expected =
        callee != nullptr ? b.pointer(callee) : b.constant(runtime::kBoundToFrameless);
    return env.require(b.compare(Cond::Eq, loadBinding(env), expected));
  }
  env.require(b.isZero(b.load(b.pointer(flag), field::kShadowFlag)), ExitReason::Type, true);
  const runtime::Key key =
      runtime::unfilledSlotKey(env.admit(&env.function().record), *env.op, env.admit(callee));
  b.store(wordFor(env, key), loadFunc(env));
}

}  // namespace tusk::translate
