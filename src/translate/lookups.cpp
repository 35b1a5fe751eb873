#include "translate/lookups.h"

#include <stdexcept>

#include "runtime/lookups.h"
#include "runtime/shadowing.h"
#include "translate/frames.h"
#include "translate/numbers.h"

namespace tusk::translate {
namespace {

uint32_t numberOf(Env& env, runtime::KeyNumbers& numbers, const runtime::Key& key) {
  const std::optional<uint32_t> number = numbers.numberOf(key, *env.request.record.cache);
  if (!number) throw std::runtime_error{"no room for another name"};
  return *number;
}

ClassOperand knownClass(Env& env, zend::Class ce) { return {env.b.pointer(ce), ce}; }

// A class that is only known at run time is worth a guard if it has always been the same.
ClassOperand predictClass(Env& env, Instr* value) {
  if (value->isConst()) return {value, reinterpret_cast<zend::Class>(value->imm)};
  zend::Class seen = onlyClassSeen(env);
  if (seen == nullptr) return {value};
  env.require(env.b.compare(Cond::Eq, value, env.b.pointer(seen)), ExitReason::Type);
  return knownClass(env, seen);
}

ClassOperand fetchNamedClass(Env& env, const zval* name) {
  zend::Class ce = onlyClassSeen(env);
  const bool isShared = env.activation->record.cache->isShared();
  // A saved profile may name any class.
  if (ce == nullptr || (!isShared && zend::findLoadedClass(Z_STR(name[1])) != ce)) return {};
  // The running code's own class and its ancestors are loaded.
  const zend_class_entry* scope = env.activation->record.code->scope;
  const bool isAncestor = scope != nullptr && env.mayPointTo(scope) && knownScope(env) == scope &&
                          zend::findAncestor(scope, Z_STR(name[0])) == ce;
  const bool isBuiltIn =
      ce->type == ZEND_INTERNAL_CLASS && zend_string_equals_ci(ce->name, Z_STR(name[0]));
  if (!isAncestor && !isBuiltIn && isShared) {
    resolve(env, {reinterpret_cast<const void*>(runtime::loadClass), Z_STR(name[1]), ce},
            TUSK_HELPER(runtime::loadClass, 0, 0), {env.b.pointer(name), env.b.pointer(ce)},
            Effects::MayRunCode);
  }
  return knownClass(env, ce);
}

// Returns the object's type as it is known afterwards.
Type requireObjectSatisfies(Env& env, const Value& object, const zend_type& declared,
                            std::optional<zend::Class> scope, const profile::Targets& classes) {
  ir::Builder& b = env.b;
  const auto satisfies = [&](zend::Class ce) {
    return ce != nullptr && env.mayPointTo(ce) &&
           zend::surelySatisfies(ce, declared, scope.value_or(nullptr));
  };
  if (satisfies(object.baseClass())) return object.type;
  if ((ZEND_TYPE_FULL_MASK(declared) & MAY_BE_STATIC) != 0 && !ZEND_TYPE_IS_COMPLEX(declared)) {
    if (object.payload != loadSelf(env))
      env.require(b.compare(Cond::Eq, classOf(env, object), calledClass(env)));
    return object.type;
  }
  if (const auto* only = static_cast<zend::Class>(classes.only());
      satisfies(only) && object.exactClass() == nullptr) {
    env.require(b.compare(Cond::Eq, classOf(env, object), b.pointer(only)), ExitReason::Type);
    return types::Object.withClass(only, true);
  }
  const auto* sample = static_cast<zend::Class>(classes.entries[0].target);
  if (ZEND_TYPE_HAS_NAME(declared) && satisfies(sample)) {
    if (zend::Class base = zend::findAncestor(sample, ZEND_TYPE_NAME(declared))) {
      env.require(isInstanceOf(env, object, base));
      return (base->ce_flags & ZEND_ACC_INTERFACE) != 0 ? object.type
                                                        : types::Object.withClass(base, false);
    }
  }
  env.require(askClassCache(
      env, {reinterpret_cast<const void*>(runtime::askSatisfies), declared.ptr, &declared},
      TUSK_HELPER(runtime::askSatisfies, 0, 0), classOf(env, object), scope, &declared));
  return object.type;
}

}  // namespace

Instr* resolve(Env& env, const runtime::Key& key, const Helper& resolver,
               std::initializer_list<Instr*> args, Effects effects) {
  std::vector<Instr*> all{env.b.pointer(resolver.address)};
  all.insert(all.end(), args);
  all.resize(4, env.b.constant(0));
  Instr* instr = env.b.unit().newInstr(Op::Resolve, all);
  instr->imm =
      reinterpret_cast<int64_t>(runtime::requestWord(numberOf(env, env.request.keys.words, key)));
  instr->name = resolver.name;
  if (effects == Effects::None) {
    instr->state = env.exitBefore(ExitReason::Miss);
    return env.b.emitVerbatim(instr);
  }
  instr->state = env.stateAt(*env.op, ExitKind::ThrowIfRaised, ExitReason::Miss);
  instr->writes = alias::Heap;
  env.state.forgetVisibleLocals();
  return env.b.emitVerbatim(instr);
}

Instr* wordFor(Env& env, const runtime::Key& key) {
  return env.b.pointer(runtime::requestWord(numberOf(env, env.request.keys.words, key)));
}

bool assumeUnshadowed(Env& env, const zend_string* qualifiedName, const zend_function* callee) {
  ir::Builder& b = env.b;
  const uint8_t* flag = runtime::shadowFlagOf(qualifiedName);
  // A closure may be gone by the time that its site has to be bound, and so may a file's code.
  const zend_op_array& caller = *env.activation->record.code;
  if (*flag != 0 || !env.request.record.cache->isShared() || caller.function_name == nullptr ||
      (caller.fn_flags & ZEND_ACC_CLOSURE) != 0) {
    return false;
  }
  env.require(b.isZero(b.load(b.pointer(flag), 0, alias::Other, Width::Bits8)), ExitReason::Type,
              true);
  b.store(wordFor(env, runtime::unboundSiteKey(*env.op, callee)), 0, alias::Volatile,
          loadFunc(env));
  return true;
}

Instr* askClassCache(Env& env, const runtime::Key& question, const Helper& helper, Instr* ce,
                     std::optional<zend::Class> scope, const void* subject) {
  using Entry = runtime::ClassCacheEntry;
  ir::Builder& b = env.b;
  runtime::Key key = question;
  key.third = scope ? static_cast<const void*>(*scope) : &profile::kNoScope;
  const int64_t start =
      int64_t{numberOf(env, env.request.keys.questions, key)} * static_cast<int64_t>(sizeof(Entry));
  Instr* offset = b.emit(Op::And, b.add(b.emit(Op::Shl, ce, 2), start),
                         runtime::kClassCacheBytes - sizeof(Entry));
  Instr* entry = b.emit(Op::Add, {offset, b.pointer(runtime::classCache())});
  Instr* scopeValue = scope ? b.pointer(*scope) : loadScope(env);

  ir::Builder::Label done;
  ir::Builder::Label miss;
  b.orJump(b.compare(Cond::Eq, b.load(entry, offsetof(Entry, ce), alias::Other), ce), miss);
  if (!scope)
    b.orJump(b.compare(Cond::Eq, b.load(entry, offsetof(Entry, scope), alias::Other), scopeValue),
             miss);
  b.jump(done, {b.load(entry, offsetof(Entry, answer), alias::Other)});
  b.bind(miss);
  b.jump(done, {env.call({helper.address, helper.name, 0, alias::Other},
                         {entry, ce, scopeValue, b.pointer(subject)})});
  return b.bind(done);
}

Instr* classOf(Env& env, const Value& object) {
  if (object.exactClass() != nullptr) return env.b.pointer(object.exactClass());
  return env.b.load(object.payload, offsetof(zend_object, ce), alias::Immutable);
}

zend::Class onlyClassSeen(const Env& env) {
  const auto* ce = static_cast<zend::Class>(env.profile->targetsOrNone().only());
  return ce != nullptr && env.mayPointTo(ce) ? ce : nullptr;
}

Value requireClass(Env& env, const Value& object, zend::Class ce) {
  env.require(env.b.compare(Cond::Eq, classOf(env, object), env.b.pointer(ce)), ExitReason::Type);
  const Type type = types::Object.withClass(ce, true);
  const bool isThis = env.op->op1_type == IS_UNUSED && env.op->opcode != ZEND_INIT_DYNAMIC_CALL;
  if (isThis) env.running().selfType = type;
  return env.refine(object, type);
}

Instr* isInstanceOf(Env& env, const Value& object, zend::Class base) {
  ir::Builder& b = env.b;
  if (object.baseClass() != nullptr && zend::isInstance(object.baseClass(), base))
    return b.constant(1);
  if (object.exactClass() != nullptr) return b.constant(0);
  if ((base->ce_flags & ZEND_ACC_FINAL) != 0)
    return b.compare(Cond::Eq, classOf(env, object), b.pointer(base));
  return b.isNotZero(askClassCache(
      env, {reinterpret_cast<const void*>(runtime::askInstanceOf), base},
      TUSK_HELPER(runtime::askInstanceOf, 0, 0), classOf(env, object), nullptr, base));
}

ClassOperand fetchClass(Env& env, Operand operand) {
  if (operand.isConstant()) return fetchNamedClass(env, operand.literal);
  if (operand.isSlot()) {
    env.state.load(env.b, env.slot(operand));
    return predictClass(env, env.slot(operand).value.payload);
  }
  const std::optional<zend::Class> scope = knownScope(env);
  switch (operand.offset & ZEND_FETCH_CLASS_MASK) {
    case ZEND_FETCH_CLASS_SELF:
      if (scope) return *scope != nullptr ? knownClass(env, *scope) : ClassOperand{};
      env.require(env.b.isNotZero(loadScope(env)));
      return {loadScope(env)};
    case ZEND_FETCH_CLASS_PARENT:
      return scope && *scope != nullptr && (*scope)->parent != nullptr
                 ? knownClass(env, (*scope)->parent)
                 : ClassOperand{};
    default: {
      Instr* called = calledClass(env);
      if (!scope || *scope == nullptr) env.require(env.b.isNotZero(called));
      return predictClass(env, called);
    }
  }
}

Type kindsOf(const zend_type& declared) {
  if (!ZEND_TYPE_IS_SET(declared)) return types::Plain;
  const uint32_t mask = ZEND_TYPE_PURE_MASK(declared);
  Type kinds{static_cast<uint16_t>(mask & MAY_BE_ANY)};
  if (ZEND_TYPE_IS_COMPLEX(declared) || (mask & MAY_BE_STATIC) != 0) kinds = kinds | types::Object;
  if ((mask & MAY_BE_CALLABLE) != 0) kinds = kinds | types::Object | types::String | types::Array;
  return (mask & (MAY_BE_VOID | MAY_BE_NEVER)) != 0 ? kinds | types::Null : kinds;
}

Value requireDeclaredType(Env& env, const Value& value, Type expected, const zend_type& declared,
                          std::optional<zend::Class> scope, const profile::Targets& classes) {
  ir::Builder& b = env.b;
  if (!ZEND_TYPE_IS_SET(declared)) return value;
  const uint32_t mask = ZEND_TYPE_PURE_MASK(declared);
  const Type asIs{static_cast<uint16_t>(mask & MAY_BE_ANY)};
  // Even strict types turn an int into a float.
  if (expected.is(types::Long) && asIs.mayBe(types::Double) && !asIs.mayBe(types::Long)) {
    return makeValue(b, types::Double,
                     toDouble(env, env.requireType(value, types::Long, expected)));
  }
  Type allowed = asIs | (kindsOf(declared) & types::Object);
  if (!expected.mayBe(types::Object) && !asIs.mayBe(types::Object)) allowed = asIs;
  const Value checked = env.requireType(value, allowed, expected);
  if (asIs.mayBe(types::Object) || !checked.type.mayBe(types::Object) || !b.reachable())
    return checked;

  ir::Builder::Label done;
  b.orJump(hasType(b, checked, types::Object), done, 0.7);
  const Type object =
      requireObjectSatisfies(env, narrow(b, checked, types::Object), declared, scope, classes);
  if (done.block != nullptr) {
    b.jump(done);
    b.bind(done);
  }
  return env.refine(checked, object | (checked.type - types::Object));
}

}  // namespace tusk::translate
