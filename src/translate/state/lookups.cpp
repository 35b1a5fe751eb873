#include "translate/state/lookups.h"

#include <stdexcept>

#include "runtime/bindings.h"
#include "runtime/lookups.h"
#include "translate/families/numbers.h"
#include "translate/state/frames.h"

namespace tusk::translate {
namespace {

uint32_t numberOf(runtime::KeyNumbers::Draft& numbers, const runtime::Key& key) {
  const std::optional<uint32_t> number = numbers.numberOf(key);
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
  const bool isShared = env.job.record.cache->isShared();
  // A profile may name any class.
  if (ce == nullptr || (!isShared && env.profile->names.ce != ce)) return {};
  // The running code's own class and its ancestors are loaded.
  const zend_class_entry* scope = env.code().scope;
  const bool isAncestor = scope != nullptr && env.mayPointTo(scope) && knownScope(env) == scope &&
                          zend::findAncestor(scope, Z_STR(name[0])) == ce;
  if (!isAncestor && !namesBuiltInClass(*name, ce) && isShared) {
    resolve(env, helper::loadClass,
            keyFor(helper::loadClass).named(Z_STR(name[1])).about(env.admit(ce)),
            {env.b.pointer(name), env.b.pointer(ce)});
  }
  return knownClass(env, ce);
}

void describe(const zend_type& type, runtime::Key& key) {
  key.named(std::to_string(ZEND_TYPE_FULL_MASK(type)));
  if (ZEND_TYPE_HAS_NAME(type)) key.named(ZEND_TYPE_NAME(type));
  if (!ZEND_TYPE_HAS_LIST(type)) return;
  const zend_type_list* list = ZEND_TYPE_LIST(type);
  for (const zend_type& part : std::span{list->types, list->num_types}) describe(part, key);
  key.named(")");
}

// Returns the object's type as it is known afterwards.
Type requireObjectSatisfies(Env& env, const Value& object, const zend_type& declared,
                            std::optional<zend::Class> scope, const profile::Targets& classes) {
  Builder& b = env.b;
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
  const auto* sample =
      classes.known().empty() ? nullptr : static_cast<zend::Class>(classes.known()[0].target.get());
  if (ZEND_TYPE_HAS_NAME(declared) && satisfies(sample)) {
    if (zend::Class base = zend::findAncestor(sample, ZEND_TYPE_NAME(declared))) {
      env.require(isInstanceOf(env, object, base));
      return (base->ce_flags & ZEND_ACC_INTERFACE) != 0 ? object.type
                                                        : types::Object.withClass(base, false);
    }
  }
  runtime::Key question = keyFor(helper::askSatisfies);
  describe(declared, question);
  env.require(
      askClassCache(env, helper::askSatisfies, question, classOf(env, object), scope, &declared));
  return object.type;
}

}  // namespace

Instr* resolve(Env& env, const Helper& resolver, const runtime::Key& key,
               std::initializer_list<Instr*> args) {
  std::vector<Instr*> all{env.b.pointer(env.addressOf(resolver))};
  all.insert(all.end(), args);
  if (all.size() != resolver.arity)
    throw std::logic_error{"a resolver is given the wrong arguments"};
  all.resize(4, env.b.constant(0));
  Instr* instr = env.b.unit().newInstr(Op::Resolve, all);
  instr->imm = runtime::resolveBase() + wordFor(env, key).field.offset;
  instr->name = resolver.name;
  instr->power = resolver.power;
  const bool mayThrow = resolver.power >= ir::Power::Collects;
  instr->state =
      env.stateAt(*env.op, mayThrow ? ExitKind::ThrowIfRaised : ExitKind::Resume, ExitReason::Miss);
  env.forgetWhatChanges(*instr);
  return env.b.emitVerbatim(instr);
}

GlobalField wordFor(Env& env, const runtime::Key& key) {
  return field::kRequestWords.plus(numberOf(env.keys.words, key) * int64_t{sizeof(void*)});
}

Instr* askClassCache(Env& env, const Helper& helper, runtime::Key question, Instr* ce,
                     std::optional<zend::Class> scope, const void* subject) {
  constexpr int64_t kEntryBytes = sizeof(runtime::ClassCacheEntry);
  Builder& b = env.b;
  Instr* scopeValue = scope ? b.pointer(*scope) : loadScope(env);
  const bool isOwnClass = !scope && scopeValue == ce;
  scope ? question.about(env.admit(*scope))
        : question.named(isOwnClass ? "in its own scope" : "in any scope");
  const int64_t start = numberOf(env.keys.questions, question) * kEntryBytes;
  Instr* offset = b.emit(Op::And, b.add(b.emit(Op::Shl, ce, 2), start),
                         runtime::kClassCacheBytes - kEntryBytes);
  Instr* entry = b.emit(Op::Add, {offset, b.addressOf(field::kClassCacheEntries)});

  Builder::Label done;
  Builder::Label unanswered;
  b.orJump(env.unlessStressed(b.compare(Cond::Eq, b.load(entry, field::kCachedClass), ce)),
           unanswered);
  if (!scope && !isOwnClass)
    b.orJump(b.compare(Cond::Eq, b.load(entry, field::kCachedScope), scopeValue), unanswered);
  b.jump(done, {b.load(entry, field::kCachedAnswer)});
  b.bind(unanswered);
  b.jump(done, {env.call(helper, {entry, ce, scopeValue, b.pointer(subject)})});
  return b.bind(done);
}

Instr* classOf(Env& env, const Value& object) {
  if (object.exactClass() != nullptr) return env.b.pointer(object.exactClass());
  return env.b.load(object.payload, field::kObjectClass);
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
  Builder& b = env.b;
  if (object.baseClass() != nullptr && zend::isInstance(object.baseClass(), base))
    return b.constant(1);
  if (object.exactClass() != nullptr) return b.constant(0);
  if ((base->ce_flags & ZEND_ACC_FINAL) != 0)
    return b.compare(Cond::Eq, classOf(env, object), b.pointer(base));
  return b.isNotZero(askClassCache(env, helper::askInstanceOf,
                                   keyFor(helper::askInstanceOf).about(env.admit(base)),
                                   classOf(env, object), nullptr, base));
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
      // Code that the default autoloader includes has a called class, but no scope.
      if (!scope || *scope == nullptr) env.require(env.b.isNotZero(loadScope(env)));
      if (!scope) env.require(env.b.isNotZero(called));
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
  Builder& b = env.b;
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

  Builder::Label done;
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
