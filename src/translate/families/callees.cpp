#include "translate/families/callees.h"

#include "runtime/bindings.h"
#include "runtime/lookups.h"
#include "translate/families/families.h"
#include "translate/families/placed_arguments.h"
#include "translate/state/bindings.h"
#include "translate/state/frames.h"
#include "translate/state/lookups.h"

namespace tusk::translate {
namespace {

// Each pending call makes every exit larger.
constexpr size_t kStackDepthLimit = 16;

Frame frameForUnknown(Env& env, Instr* func) {
  Frame frame;
  frame.func = func;
  frame.self = env.b.constant(0);
  frame.callInfo = env.b.constant(ZEND_CALL_NESTED_FUNCTION);
  frame.passed = env.op->extended_value;
  return frame;
}

const profile::Targets& calleesSeen(Env& env) {
  static constexpr profile::OplineProfile kNothing{};
  const zend_op* end = env.isTracelet() ? nullptr : env.calls().begunBy(*env.op).end;
  if (end == nullptr) return kNothing.targetsOrNone();
  return env.function().oplines[env.activation->indexOf(*end)].targetsOrNone();
}

const zend_function& signatureOf(const profile::Callee& callee) {
  return callee.function != nullptr ? *callee.function
                                    : *reinterpret_cast<const zend_function*>(callee.record->code);
}

// Whether the profile has seen a callee here that the class cache would refuse.
bool hasSeenUnusualCallee(Env& env) {
  for (const profile::Targets::Entry& entry : calleesSeen(env).known()) {
    const std::optional<profile::Callee> callee = usableCallee(env, entry.target);
    if (callee && runtime::isPlainCallee(&signatureOf(*callee), env.op->extended_value) == 0)
      return true;
  }
  return false;
}

// Guards the callee that a call has always had.
Frame predictCallee(Env& env, const Frame& frame) {
  const std::optional<profile::Callee> callee = usableCallee(env, calleesSeen(env).only());
  if (!callee) return frame;
  env.require(isCallee(env, frame, *callee), ExitReason::Miss);
  return withCallee(env, frame, *callee);
}

bool begin(Env& env, const Frame& frame, Type selfType = {}) {
  pushFrame(env, frame, reserveFrame(env, frame), selfType);
  return true;
}

// A profile may name any callee.
bool hasName(const zend_function* function, const zval& name) {
  return function != nullptr && function->common.scope == nullptr &&
         zend_string_equals_ci(function->common.function_name, Z_STR(name));
}

void requireStandardMethods(Env& env, const Value& object) {
  Builder& b = env.b;
  Instr* handlers = b.load(object.payload, field::kObjectHandlers);
  env.require(b.compare(Cond::Eq, b.load(handlers, field::kGetMethodHandler),
                        reinterpret_cast<int64_t>(zend_std_get_method)));
}

// A method that no subclass of the object's known class can replace.
const zend_function* findFixedMethod(const Env& env, const Value& object, zend_string* name,
                                     zend::Class scope) {
  const bool isOwnMethod =
      env.op->op1_type == IS_UNUSED && (env.code().fn_flags & ZEND_ACC_CLOSURE) == 0;
  zend::Class base = isOwnMethod ? scope : object.baseClass();
  if (base == nullptr || !zend::hasStandardHandlers(base) ||
      (scope != nullptr && scope != base && zend::isInstance(scope, base))) {
    return nullptr;
  }
  const zend_function* method = zend::findMethod(base, name, scope);
  const bool isFixed =
      method != nullptr && ((method->common.fn_flags & (ZEND_ACC_PRIVATE | ZEND_ACC_FINAL)) != 0 ||
                            (base->ce_flags & ZEND_ACC_FINAL) != 0);
  return isFixed ? method : nullptr;
}

const zend_function* findMethod(Env& env, Value& object, zend_string* name, zend::Class scope) {
  if (object.exactClass() == nullptr) {
    if (const zend_function* method = findFixedMethod(env, object, name, scope)) return method;
    if (onlyClassSeen(env) == nullptr) return nullptr;
    object = requireClass(env, object, onlyClassSeen(env));
  }
  zend::Class ce = object.exactClass();
  const zend_function* method = ce != nullptr ? zend::findMethod(ce, name, scope) : nullptr;
  if (method != nullptr && !zend::hasStandardHandlers(ce)) requireStandardMethods(env, object);
  return method;
}

Instr* askForMethod(Env& env, const Helper& helper, Instr* ce, std::optional<zend::Class> scope) {
  const runtime::Key question =
      keyFor(helper).named(Z_STR(zend::op2(*env.op).literal[1])).numbered(env.op->extended_value);
  Instr* func = askClassCache(env, helper, question, ce, scope, env.op);
  env.require(env.b.isNotZero(func));
  return func;
}

// Guards that the name means this function in the running request.
void requireFunction(Env& env, const zend_function& function) {
  Builder& b = env.b;
  const zval* names = zend::op2(*env.op).literal;
  const auto check = [&](const Helper& resolver, const zval& name, const void* argument) {
    resolve(env, resolver, keyFor(resolver).named(Z_STR(name)).about(env.admit(&function)),
            {b.pointer(argument), b.pointer(&function)});
  };
  const auto requireDeclared = [&](const zval& name) {
    if (function.type == ZEND_USER_FUNCTION && env.job.record.cache->isShared())
      check(helper::findFunction, name, Z_STR(name));
  };
  if (env.op->opcode != ZEND_INIT_NS_FCALL_BY_NAME)
    return requireDeclared(names[env.op->opcode == ZEND_INIT_FCALL ? 0 : 1]);
  if (hasName(&function, names[2])) {
    requireDeclared(names[2]);
    requireGlobalCallee(env, Z_STR(names[1]), &function);
  } else if (env.profile->names.isGlobal) {
    env.require(b.compare(Cond::Eq, loadBinding(env), b.pointer(&function)));
  } else {
    check(helper::findSoleFunction, names[1], names);
  }
}

// `$object()`, whose method the engine takes whatever its visibility.
bool beginInvocation(Env& env, zend::Class ce) {
  const auto* method = static_cast<const zend_function*>(
      zend_hash_find_ptr(&ce->function_table, ZSTR_KNOWN(ZEND_STR_MAGIC_INVOKE)));
  if (env.op->opcode != ZEND_INIT_DYNAMIC_CALL || zend::handlersOf(*ce) != &std_object_handlers ||
      method == nullptr || (method->common.fn_flags & ZEND_ACC_STATIC) != 0 ||
      !canBeginCall(env, method))
    return false;
  Input object = readAs(env, zend::op2(*env.op), env.profile->op2, types::Object);
  object.value = requireClass(env, object.value, ce);
  Frame frame = frameFor(env, *method);
  const StackTop end = reserveFrame(env, frame);
  take(env, object);
  bindThis(env, frame, object.value, Frame::Owns::This);
  frame.callInfo = env.b.emit(Op::Or, frame.callInfo, ZEND_CALL_DYNAMIC);
  pushFrame(env, frame, end, object.value.type);
  return true;
}

bool hasLiteralName(const zend_op& op) {
  return op.op2_type == IS_CONST && Z_TYPE_P(zend::op2(op).literal) == IS_STRING;
}

}  // namespace

bool canBeginCall(Env& env, const zend_function* callee) {
  if (env.state.stack.size() >= kStackDepthLimit) return false;
  if (callee != nullptr && (callee->common.fn_flags & zend::kWarnsOnCall) != 0) return false;
  const region::CallMap::Call& call = env.calls().begunBy(*env.op);
  return call.end != nullptr && call.end->opcode != ZEND_CALLABLE_CONVERT &&
         canPlaceArguments(env, call, callee);
}

Frame frameFor(Env& env, const zend_function& function) {
  return withCallee(env, frameForUnknown(env, nullptr), {&function, profile::recordOf(function)});
}

void bindThis(Env& env, Frame& frame, const Value& object, Frame::Owns owns) {
  frame.self = object.payload;
  frame.owns = owns;
  frame.callInfo =
      env.b.constant(ZEND_CALL_HAS_THIS | (owns == Frame::Owns::This ? ZEND_CALL_RELEASE_THIS : 0));
}

std::optional<profile::Callee> usableCallee(const Env& env, const void* target) {
  if (target == nullptr) return std::nullopt;
  const profile::Callee callee = profile::Callee::from(target);
  const bool usable = callee.function != nullptr
                          ? env.mayPointTo(callee.function)
                          : callee.record->code != nullptr && env.mayPointTo(callee.record);
  return usable ? std::optional{callee} : std::nullopt;
}

Instr* isCallee(Env& env, const Frame& frame, const profile::Callee& callee) {
  Builder& b = env.b;
  if (callee.function != nullptr)
    return b.compare(Cond::Eq, frame.func, b.pointer(callee.function));
  return b.compare(Cond::Eq, loadRecord(env, frame.func), b.pointer(callee.record));
}

Frame withCallee(Env& env, Frame frame, const profile::Callee& callee) {
  frame.signature = &signatureOf(callee);
  frame.exactFunction = callee.function != nullptr;
  if (frame.exactFunction) frame.func = env.b.pointer(callee.function);
  return frame;
}

bool translateInitFunctionCall(Env& env) {
  const zend_op& op = *env.op;
  const zval* names = zend::op2(op).literal;
  const zval& name = names[op.opcode == ZEND_INIT_FCALL ? 0 : 1];
  const zend_function* function = env.profile->names.function;
  const bool isNamespaced = op.opcode == ZEND_INIT_NS_FCALL_BY_NAME;
  // This request may not have declared it yet.
  if (const auto seen = usableCallee(env, calleesSeen(env).only());
      function == nullptr && seen && env.job.record.cache->isShared() &&
      (hasName(seen->function, name) || (isNamespaced && hasName(seen->function, names[2]))))
    function = seen->function;
  if (function == nullptr || !canBeginCall(env, function)) return false;

  const bool isItself = env.frame().exactFunction ? env.frame().signature == function
                                                  : &function->op_array == &env.code();
  if (!isItself) requireFunction(env, *function);
  return begin(env, frameFor(env, *function));
}

bool translateInitMethodCall(Env& env) {
  const zend_op& op = *env.op;
  const Operand operand = zend::op1(op);
  if (!hasLiteralName(op) || operand.isConstant() ||
      (operand.isSlot() && !expectedOf(env, operand, env.profile->op1).mayBe(types::Object))) {
    return false;
  }
  const std::optional<zend::Class> scope = knownScope(env);
  Input object = operand.isUnused() ? Input{operand, thisValue(env), {}, {}}
                                    : readAs(env, operand, env.profile->op1, types::Object);
  const zend_function* method =
      scope ? findMethod(env, object.value, Z_STR(zend::op2(op).literal[1]), *scope) : nullptr;
  Frame frame;
  if (method != nullptr) {
    if (!canBeginCall(env, method)) return false;
    frame = frameFor(env, *method);
    if ((method->common.fn_flags & ZEND_ACC_STATIC) != 0) {
      frame.self = classOf(env, object.value);
      return !operand.isTemporary() && begin(env, frame);
    }
  } else {
    if (!canBeginCall(env, nullptr) || hasSeenUnusualCallee(env) ||
        object.value.exactClass() != nullptr)
      return false;
    const bool anyClass = env.profile->saw(profile::Saw::Undeclared);
    if (anyClass) requireStandardMethods(env, object.value);
    Instr* func = askForMethod(env, anyClass ? helper::askMethodOfAnyClass : helper::askMethod,
                               classOf(env, object.value), scope);
    frame = frameForUnknown(env, func);
    if (env.profile->misses == 0) frame = predictCallee(env, frame);
  }
  const StackTop end = reserveFrame(env, frame);
  if (operand.isSlot()) take(env, object);
  bindThis(env, frame, object.value, operand.isSlot() ? Frame::Owns::This : Frame::Owns::Nothing);
  pushFrame(env, frame, end, object.value.type);
  return true;
}

bool translateInitStaticCall(Env& env) {
  const zend_op& op = *env.op;
  if (!hasLiteralName(op) && op.op2_type != IS_UNUSED) return false;
  const std::optional<zend::Class> scope = knownScope(env);
  const ClassOperand owner = fetchClass(env, zend::op1(op));
  if (owner.value == nullptr) return false;
  // `self::` and `parent::` pass on the class that was called.
  const bool forwards = op.op1_type == IS_UNUSED;
  Frame frame;
  if (owner.known != nullptr && scope && owner.known->get_static_method == nullptr) {
    const zend_function* method =
        op.op2_type == IS_UNUSED
            ? owner.known->constructor
            : zend::findStaticMethod(owner.known, Z_STR(zend::op2(op).literal[1]), *scope);
    if (method == nullptr || !canBeginCall(env, method) ||
        (op.op2_type == IS_UNUSED && (method->common.fn_flags & ZEND_ACC_PRIVATE) != 0)) {
      return false;
    }
    frame = frameFor(env, *method);
    if ((method->common.fn_flags & ZEND_ACC_STATIC) == 0) {
      const bool isOwnMethod =
          env.running().selfType.is(types::Object) && (env.code().fn_flags & ZEND_ACC_CLOSURE) == 0;
      if (!isOwnMethod || *scope == nullptr || !zend::isInstance(*scope, owner.known) ||
          op.op1_type == IS_VAR)
        return false;
      bindThis(env, frame, thisValue(env), Frame::Owns::Nothing);
      return begin(env, frame, thisValue(env).type);
    }
  } else {
    if (op.op2_type == IS_UNUSED || !canBeginCall(env, nullptr) || hasSeenUnusualCallee(env))
      return false;
    frame = predictCallee(
        env, frameForUnknown(env, askForMethod(env, helper::askStaticMethod, owner.value, scope)));
  }
  const bool isStatic = (op.op1.num & ZEND_FETCH_CLASS_MASK) == ZEND_FETCH_CLASS_STATIC;
  frame.self = forwards && !isStatic ? calledClass(env) : owner.value;
  const StackTop end = reserveFrame(env, frame);
  env.consume(zend::op1(op));
  pushFrame(env, frame, end);
  return true;
}

bool translateInitClosureCall(Env& env) {
  Builder& b = env.b;
  const Operand operand = zend::op2(*env.op);
  zend::Class ce = onlyClassSeen(env);
  if (!expectedOf(env, operand, env.profile->op2).is(types::Object) || ce == nullptr) return false;
  if (ce != zend_ce_closure) return beginInvocation(env, ce);
  const std::optional<profile::Callee> seen = usableCallee(env, calleesSeen(env).only());
  const bool isPredicted = seen && seen->function == nullptr;
  if (!canBeginCall(env, isPredicted ? &signatureOf(*seen) : nullptr) ||
      (!isPredicted && hasSeenUnusualCallee(env)))
    return false;
  const Input input = readAs(env, operand, env.profile->op2, types::Object);
  const Value closure = requireClass(env, input.value, zend_ce_closure);
  Frame frame = frameForUnknown(env, b.add(closure.payload, offsetof(zend::Closure, function)));
  if (isPredicted) {
    // A closure is as large as any function, so a built-in one has no record where this looks.
    env.require(b.compare(Cond::Eq, b.load(closure.payload, field::kClosureType),
                          ZEND_USER_FUNCTION, Width::Bits8),
                ExitReason::Miss);
    frame = predictCallee(env, frame);
  } else {
    env.require(
        b.isNotZero(env.call(helper::isPlainCallee, {frame.func, b.constant(frame.passed)})));
  }
  const StackTop end = reserveFrame(env, frame);

  Instr* hasThis = b.isNotZero(b.load(closure.payload, field::kClosureThisType));
  constexpr uint32_t kInfo = ZEND_CALL_DYNAMIC | ZEND_CALL_CLOSURE;
  frame.self = b.emit(Op::Select, {hasThis, b.load(closure.payload, field::kClosureThis),
                                   b.load(closure.payload, field::kClosureCalledScope)});
  frame.callInfo =
      b.emit(Op::Select, {hasThis, b.constant(kInfo | ZEND_CALL_HAS_THIS), b.constant(kInfo)});
  if (!isPredicted || (frame.signature->common.fn_flags & ZEND_ACC_CLOSURE) == 0) {
    Instr* flags = b.load(frame.func, field::kFunctionFlags);
    frame.callInfo =
        b.emit(Op::Or, {frame.callInfo, b.emit(Op::And, flags, ZEND_ACC_FAKE_CLOSURE)});
  }
  frame.owns = Frame::Owns::Closure;
  take(env, input);
  pushFrame(env, frame, end, types::Object | types::Undef);
  return true;
}

}  // namespace tusk::translate
