#include <algorithm>

#include "translate/driver/control_flow.h"
#include "translate/families/callees.h"
#include "translate/families/families.h"
#include "translate/families/strings.h"
#include "translate/state/frames.h"
#include "translate/state/lookups.h"

namespace tusk::translate {
namespace {

// Up to this many defaults are stored in line, where the constructor's stores can replace them.
constexpr int kInlineDefaultLimit = 10;

bool isOrdinaryClass(zend::Class ce) {
  constexpr uint32_t kNotInstantiable = ZEND_ACC_INTERFACE | ZEND_ACC_TRAIT | ZEND_ACC_ENUM |
                                        ZEND_ACC_IMPLICIT_ABSTRACT_CLASS |
                                        ZEND_ACC_EXPLICIT_ABSTRACT_CLASS;
  return (ce->ce_flags & kNotInstantiable) == 0 && zend::handlersOf(*ce) == &std_object_handlers &&
         (ce->type == ZEND_USER_CLASS || ce->default_properties_count == 0);
}

// Null if the defaults are the class's own, which never change.
Instr* prepareDefaults(Env& env, zend::Class ce) {
  if ((ce->ce_flags & ZEND_ACC_CONSTANTS_UPDATED) != 0) return nullptr;
  Instr* behindFirst =
      resolve(env, helper::prepareClass, keyFor(helper::prepareClass).about(env.admit(ce)),
              {env.b.pointer(ce)});
  return env.b.add(behindFirst, -static_cast<int64_t>(sizeof(zval)));
}

Instr* instantiate(Env& env, zend::Class ce, Instr* defaults) {
  Builder& b = env.b;
  const std::span<const zval> own{ce->default_properties_table,
                                  static_cast<size_t>(ce->default_properties_count)};
  if (defaults != nullptr || own.size() > kInlineDefaultLimit ||
      (ce->ce_flags & ZEND_ACC_USE_GUARDS) != 0) {
    return env.call(helper::newObject,
                    {b.pointer(ce), defaults != nullptr ? defaults : b.pointer(own.data())});
  }
  const size_t bytes = offsetof(zend_object, properties_table) + own.size_bytes();
  Instr* object =
      env.call(helper::allocateObject, {b.pointer(ce), b.constant(static_cast<int64_t>(bytes))});
  ZvalField property = field::kProperty.plus(offsetof(zend_object, properties_table));
  for (const zval& initial : own) {
    const Value value = makeLiteral(b, initial);
    retain(b, value);
    storeValue(b, object, property, value);
    b.store(object, property.extra(), b.constant(Z_PROP_FLAG_P(&initial)));
    property = property.plus(sizeof(zval));
  }
  return object;
}

// For `instanceof $name` and `instanceof static`.
bool testAgainstClassValue(Env& env) {
  Builder& b = env.b;
  const Operand named = zend::op2(*env.op);
  if (named.isUnused() && knownScope(env).value_or(nullptr) == nullptr) return false;
  const Input input = read(env, zend::op1(*env.op), env.profile->op1);
  if (named.isSlot()) env.state.load(b, env.slot(named));
  Instr* base = named.isSlot() ? env.slot(named).value.payload : calledClass(env);
  Builder::Label done;
  ir::Block* noObject = b.branch(hasType(b, input.value, types::Object), 0.8);
  Instr* ce = classOf(env, narrow(b, input.value, types::Object));
  b.jump(done, {b.isNotZero(env.call(helper::isSubclass, {ce, base}))});
  b.setBlock(noObject);
  b.jump(done, {b.constant(0)});
  Instr* result = b.bind(done);
  env.consume(named);
  finishTest(env, result, {discard(env, input)});
  return true;
}

}  // namespace

// The result is a bare pointer, whose tag nothing reads.
bool translateFetchClass(Env& env) {
  const Operand operand = zend::op2(*env.op);
  if (!operand.isSlot() || (env.op->op1.num & ZEND_FETCH_CLASS_MASK) != ZEND_FETCH_CLASS_DEFAULT)
    return false;
  const Type expected = expectedOf(env, operand, env.profile->op2);
  if (expected != types::String && !expected.is(types::Object)) return false;
  const bool isName = expected == types::String;
  const Input input =
      readAs(env, operand, env.profile->op2, isName ? types::String : types::Object);
  Instr* ce =
      isName ? env.call(helper::findClassNamed, {input.value.payload}) : classOf(env, input.value);
  // The engine runs the autoloaders.
  if (isName) env.requireUsually(env.b.isNotZero(ce));
  finishWith(env, makeValue(env.b, types::Long, ce), {discard(env, input)});
  return true;
}

bool translateNew(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const std::optional<zend::Class> scope = knownScope(env);
  zend::Class ce = fetchClass(env, zend::op1(op)).known;
  if (ce == nullptr || !isOrdinaryClass(ce)) return false;
  const zend_function* constructor = ce->constructor;
  const bool skipsCall =
      constructor == nullptr && op.extended_value == 0 && (&op)[1].opcode == ZEND_DO_FCALL;
  if (!skipsCall && (constructor == nullptr || !canBeginCall(env, constructor) ||
                     !zend::mayUse(constructor->common.fn_flags, constructor->common.scope,
                                   scope.value_or(nullptr)) ||
                     ((constructor->common.fn_flags & ZEND_ACC_PROTECTED) != 0 &&
                      constructor->common.prototype != nullptr))) {
    return false;
  }
  Instr* defaults = prepareDefaults(env, ce);
  Frame frame = skipsCall ? Frame{} : frameFor(env, *constructor);
  const StackTop end = skipsCall ? StackTop{} : reserveFrame(env, frame);

  const Value object =
      makeValue(b, types::Object.withClass(ce, true), instantiate(env, ce, defaults));
  env.consume(zend::op1(op));
  env.setResult(object);
  if (skipsCall) {
    goTo(env, (&op)[2]);
    return true;
  }
  retain(b, object, Anchor::Held);
  bindThis(env, frame, object, Frame::Owns::This);
  pushFrame(env, frame, end, object.type);
  return true;
}

bool translateClone(Env& env) {
  const Operand operand = zend::op1(*env.op);
  if (env.profile->saw(profile::Saw::Undeclared) ||
      (!operand.isUnused() && !expectedOf(env, operand, env.profile->op1).mayBe(types::Object)))
    return false;
  const Input original = operand.isUnused() ? Input{operand, thisValue(env), {}, {}}
                                            : readAs(env, operand, env.profile->op1, types::Object);
  Instr* copy = env.call(helper::cloneObject, {original.value.payload});
  env.requireSuccess(env.b.isNotZero(copy));
  finishWith(env, makeValue(env.b, original.value.type, copy), {discard(env, original)});
  return true;
}

bool translateInstanceOf(Env& env) {
  Builder& b = env.b;
  const Operand named = zend::op2(*env.op);
  if (named.isSlot() ||
      (named.isUnused() && (named.offset & ZEND_FETCH_CLASS_MASK) == ZEND_FETCH_CLASS_STATIC))
    return testAgainstClassValue(env);
  zend::Class base = nullptr;
  if (named.isUnused()) {
    const std::optional<zend::Class> scope = knownScope(env);
    if ((named.offset & ZEND_FETCH_CLASS_MASK) != ZEND_FETCH_CLASS_SELF || !scope ||
        *scope == nullptr)
      return false;
    base = *scope;
  } else if (env.profile->misses == 0) {
    base = env.profile->names.ce;
  }
  const Input input = read(env, zend::op1(*env.op), env.profile->op1);
  Value object = input.value;
  if (object.type.is(types::Object) && object.exactClass() == nullptr &&
      onlyClassSeen(env) != nullptr && env.profile->misses == 0) {
    object = requireClass(env, object, onlyClassSeen(env));
  }
  if (named.isConstant() && object.baseClass() != nullptr && object.type.is(types::Object) &&
      zend::findAncestor(object.baseClass(), Z_STR(named.literal[0])) != nullptr) {
    finishTest(env, b.constant(1), {discard(env, input)});
    return true;
  }
  if (base != nullptr && named.isConstant() && !namesBuiltInClass(*named.literal, base) &&
      env.job.record.cache->isShared()) {
    resolve(env, helper::findLoadedClass,
            keyFor(helper::findLoadedClass).named(Z_STR(named.literal[1])).about(env.admit(base)),
            {b.pointer(named.literal), b.pointer(base)});
  }
  Builder::Label done;
  ir::Block* noObject = b.branch(hasType(b, object, types::Object), 0.8);
  object = narrow(b, object, types::Object);
  Instr* result = base != nullptr
                      ? isInstanceOf(env, object, base)
                      : b.isNotZero(env.call(helper::isInstanceOfName,
                                             {classOf(env, object), b.pointer(named.literal)}));
  if (noObject != nullptr) {
    b.jump(done, {result});
    b.setBlock(noObject);
    b.jump(done, {b.constant(0)});
    result = b.bind(done);
  }
  finishTest(env, result, {discard(env, input)});
  return true;
}

bool translateFetchThis(Env& env) {
  if (!env.running().selfType.is(types::Object)) {
    env.require(env.b.compare(Cond::Eq, loadCallInfo(env), IS_OBJECT, Width::Bits8));
  }
  Value self = thisValue(env);
  const std::optional<zend::Class> scope = knownScope(env);
  // A closure, and code that one includes, may have any $this with any scope.
  if (self.baseClass() == nullptr && scope && env.code().function_name != nullptr &&
      (env.code().fn_flags & ZEND_ACC_CLOSURE) == 0) {
    self.type = self.type.withClass(*scope, false);
  }
  retain(env.b, self, Anchor::Held);
  env.setResult(self);
  return true;
}

bool translateClassName(Env& env) {
  const zend_op& op = *env.op;
  const Operand operand = zend::op1(op);
  Input object;
  Instr* ce = nullptr;
  if (operand.isSlot() && expectedOf(env, operand, env.profile->op1).mayBe(types::Object)) {
    object = readAs(env, operand, env.profile->op1, types::Object);
    ce = classOf(env, object.value);
  } else if (operand.isUnused() && op.opcode != ZEND_GET_CLASS) {
    const uint32_t fetch =
        op.opcode == ZEND_GET_CALLED_CLASS ? ZEND_FETCH_CLASS_STATIC : op.op1.num;
    ce = fetchClass(env, {IS_UNUSED, fetch, nullptr}).value;
  }
  if (ce == nullptr) return false;
  const Value name = nameOfClass(env, ce);
  retain(env.b, name);
  finishWith(env, name, {discard(env, object)});
  return true;
}

bool translateDeclareClosure(Env& env) {
  Instr* closure = env.call(helper::newClosure, {loadFunc(env), env.b.constant(env.op->op2.num),
                                                 loadSelf(env), loadCallInfo(env)});
  env.setResult(makeValue(env.b, types::Object.withClass(zend_ce_closure, true), closure));
  return true;
}

bool translateBindLexical(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const Operand variable = zend::op2(op);
  Value value;
  if ((op.extended_value & ZEND_BIND_REF) != 0) {
    value = referTo(env, locate(env, variable, env.profile->op2));
  } else {
    const bool implicit = (op.extended_value & ZEND_BIND_IMPLICIT) != 0;
    value = take(env, read(env, variable, env.profile->op2,
                           implicit ? Undefined::Allowed : Undefined::Warns));
  }
  // The new closure's variable holds only the null that stands in for this value.
  env.state.load(b, env.slot(zend::op1(op)));
  Instr* function = b.add(env.slot(zend::op1(op)).value.payload, offsetof(zend::Closure, function));
  Instr* buckets = b.load(b.load(function, field::kClosureVariables), field::kVariableBuckets);
  storeValue(b, buckets,
             field::kStaticVariable.plus(op.extended_value & ~(ZEND_BIND_REF | ZEND_BIND_IMPLICIT)),
             value);
  return true;
}

}  // namespace tusk::translate
