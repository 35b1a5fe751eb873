#include "translate/callees.h"

#include "runtime/lookups.h"
#include "runtime/shadowing.h"
#include "translate/frames.h"
#include "translate/lookups.h"
#include "translate/oplines.h"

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

const profile::Targets& calleesSeen(const Env& env) {
  static constexpr profile::OplineProfile kNothing{};
  const zend_op* end = env.isTracelet() ? nullptr : zend::endOfCall(env.code(), *env.op);
  return (end != nullptr ? env.activation->record.profile->oplines[env.activation->indexOf(*end)]
                         : kNothing)
      .targetsOrNone();
}

const zend_function& signatureOf(const profile::Callee& callee) {
  return callee.function != nullptr ? *callee.function
                                    : *reinterpret_cast<const zend_function*>(callee.record->code);
}

// Whether the profile has seen a callee here that the class cache would refuse.
bool hasSeenUnusualCallee(const Env& env) {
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

const zend_function* functionNamed(const zval& lowercaseName) {
  return static_cast<zend_function*>(zend_hash_find_ptr(EG(function_table), Z_STR(lowercaseName)));
}

// A saved profile may name any callee.
bool hasName(const zend_function* function, const zval& name) {
  return function != nullptr && function->common.scope == nullptr &&
         zend_string_equals_ci(function->common.function_name, Z_STR(name));
}

void requireStandardMethods(Env& env, const Value& object) {
  ir::Builder& b = env.b;
  Instr* handlers = b.load(object.payload, offsetof(zend_object, handlers), alias::Immutable);
  env.require(b.compare(
      Cond::Eq, b.load(handlers, offsetof(zend_object_handlers, get_method), alias::Immutable),
      reinterpret_cast<int64_t>(zend_std_get_method)));
}

// A method that no subclass of the object's known class can replace.
const zend_function* findFixedMethod(const Env& env, const Value& object, zend_string* name,
                                     zend::Class scope) {
  const bool isOwnMethod = env.op->op1_type == IS_UNUSED &&
                           (env.activation->record.code->fn_flags & ZEND_ACC_CLOSURE) == 0;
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
  const auto passed = reinterpret_cast<const void*>(uintptr_t{env.op->extended_value} * 2 +
                                                    (helper.address == runtime::askMethod ? 1 : 0));
  Instr* func =
      askClassCache(env, {passed, Z_STR(zend::op2(*env.op).literal[1])}, helper, ce, scope, env.op);
  env.require(env.b.isNotZero(func));
  return func;
}

bool hasLiteralName(const zend_op& op) {
  return op.op2_type == IS_CONST && Z_TYPE_P(zend::op2(op).literal) == IS_STRING;
}

}  // namespace

bool canBeginCall(Env& env, const zend_function* callee) {
  if (env.state.stack.size() >= kStackDepthLimit) return false;
  if (callee != nullptr && (callee->common.fn_flags & zend::kWarnsOnCall) != 0) return false;
  int depth = 0;
  for (const zend_op* op = env.op; op < env.code().opcodes + env.code().last; ++op) {
    if (zend::beginsCall(*op)) ++depth;
    if (zend::endsCall(*op) && --depth == 0) return op->opcode != ZEND_CALLABLE_CONVERT;
    const bool isNamedCheck = op->opcode == ZEND_CHECK_FUNC_ARG && op->op2_type == IS_CONST;
    if (depth == 1 && (zend::mayMoveCall(*op) || isNamedCheck)) return false;
  }
  return false;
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
                          ? env.mayPointTo(*callee.function)
                          : callee.record->code != nullptr && env.mayPointTo(*callee.record);
  return usable ? std::optional{callee} : std::nullopt;
}

Instr* isCallee(Env& env, const Frame& frame, const profile::Callee& callee) {
  ir::Builder& b = env.b;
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
  ir::Builder& b = env.b;
  const zend_op& op = *env.op;
  const zval* names = zend::op2(op).literal;
  const zval& name = names[op.opcode == ZEND_INIT_FCALL ? 0 : 1];
  const zend_function* function = functionNamed(name);
  const bool isNamespaced = op.opcode == ZEND_INIT_NS_FCALL_BY_NAME;
  if (function == nullptr && isNamespaced) function = functionNamed(names[2]);
  // This request may not have declared it yet.
  if (const auto seen = usableCallee(env, calleesSeen(env).only());
      function == nullptr && seen &&
      (hasName(seen->function, name) || (isNamespaced && hasName(seen->function, names[2]))))
    function = seen->function;
  if (function == nullptr || !env.mayPointTo(*function) || !canBeginCall(env, function))
    return false;

  const bool isItself = env.frame().exactFunction
                            ? env.frame().signature == function
                            : &function->op_array == env.activation->record.code;
  const bool isGlobal =
      isNamespaced && zend_string_equals_ci(function->common.function_name, Z_STR(names[2]));
  const bool isShared = env.request.record.cache->isShared();
  if (function->type == ZEND_USER_FUNCTION && !isItself && isShared &&
      (!isNamespaced || isGlobal)) {
    const Helper helper = TUSK_HELPER(runtime::findFunction, 0, 0);
    zend_string* key = Z_STR(isGlobal ? names[2] : name);
    resolve(env, {helper.address, key, function}, helper, {b.pointer(key), b.pointer(function)},
            Effects::None);
  }
  if (isNamespaced && !isItself && !(isGlobal && assumeUnshadowed(env, Z_STR(name), function))) {
    const Helper helper = TUSK_HELPER(runtime::bindNamespacedCall, 0, 0);
    resolve(env, {helper.address, &op, function, &env.activation->record}, helper,
            {b.pointer(&op), loadFunc(env), b.pointer(function)}, Effects::None);
  }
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
    Instr* func =
        askForMethod(env, TUSK_HELPER(runtime::askMethod, 0, 0), classOf(env, object.value), scope);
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
      const bool isOwnMethod = env.running().selfType.is(types::Object) &&
                               (env.activation->record.code->fn_flags & ZEND_ACC_CLOSURE) == 0;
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
        env, frameForUnknown(env, askForMethod(env, TUSK_HELPER(runtime::askStaticMethod, 0, 0),
                                               owner.value, scope)));
  }
  const bool isStatic = (op.op1.num & ZEND_FETCH_CLASS_MASK) == ZEND_FETCH_CLASS_STATIC;
  frame.self = forwards && !isStatic ? calledClass(env) : owner.value;
  const StackTop end = reserveFrame(env, frame);
  env.consume(zend::op1(op));
  pushFrame(env, frame, end);
  return true;
}

bool translateInitClosureCall(Env& env) {
  ir::Builder& b = env.b;
  const Operand operand = zend::op2(*env.op);
  if (!expectedOf(env, operand, env.profile->op2).is(types::Object) ||
      onlyClassSeen(env) != zend_ce_closure)
    return false;
  const std::optional<profile::Callee> seen = usableCallee(env, calleesSeen(env).only());
  const bool isPredicted = seen && seen->function == nullptr;
  if (!canBeginCall(env, isPredicted ? &signatureOf(*seen) : nullptr) ||
      (!isPredicted && hasSeenUnusualCallee(env)))
    return false;
  const Input input = readAs(env, operand, env.profile->op2, types::Object);
  const Value closure = requireClass(env, input.value, zend_ce_closure);
  const auto loadField = [&](int offset, Width width = Width::Bits64) {
    return b.load(closure.payload, offset, alias::Immutable, width);
  };
  Frame frame = frameForUnknown(env, b.add(closure.payload, offsetof(zend::Closure, function)));
  if (isPredicted) {
    // A closure is as large as any function, so a built-in one has no record where this looks.
    env.require(b.compare(Cond::Eq, loadField(offsetof(zend::Closure, function.type), Width::Bits8),
                          ZEND_USER_FUNCTION, Width::Bits8),
                ExitReason::Miss);
    frame = predictCallee(env, frame);
  } else {
    env.require(b.isNotZero(env.call(TUSK_HELPER(runtime::isPlainCallee, 0, 0),
                                     {frame.func, b.constant(frame.passed)})));
  }
  const StackTop end = reserveFrame(env, frame);

  Instr* hasThis =
      b.isNotZero(loadField(offsetof(zend::Closure, boundThis) + kTagOffset, Width::Bits8));
  constexpr uint32_t kInfo = ZEND_CALL_DYNAMIC | ZEND_CALL_CLOSURE;
  frame.self = b.emit(Op::Select, {hasThis, loadField(offsetof(zend::Closure, boundThis)),
                                   loadField(offsetof(zend::Closure, calledScope))});
  frame.callInfo =
      b.emit(Op::Select, {hasThis, b.constant(kInfo | ZEND_CALL_HAS_THIS), b.constant(kInfo)});
  if (!isPredicted || (frame.signature->common.fn_flags & ZEND_ACC_CLOSURE) == 0) {
    Instr* flags = loadField(offsetof(zend::Closure, function.common.fn_flags), Width::Bits32);
    frame.callInfo =
        b.emit(Op::Or, {frame.callInfo, b.emit(Op::And, flags, ZEND_ACC_FAKE_CLOSURE)});
  }
  frame.owns = Frame::Owns::Closure;
  take(env, input);
  pushFrame(env, frame, end, types::Object | types::Undef);
  return true;
}

}  // namespace tusk::translate
