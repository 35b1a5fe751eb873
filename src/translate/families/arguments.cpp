#include "translate/families/arguments.h"

#include "translate/driver/control_flow.h"
#include "translate/driver/interpret.h"
#include "translate/families/families.h"
#include "translate/families/placed_arguments.h"
#include "translate/state/frames.h"
#include "translate/state/lookups.h"

namespace tusk::translate {
namespace {

// Guards that an unknown callee takes the argument by value.
bool takesByReference(Env& env, uint32_t number) {
  const Frame& callee = *env.state.stack.back().frame;
  if (!callee.external)
    return callee.signature != nullptr && ARG_SHOULD_BE_SENT_BY_REF(callee.signature, number);
  Builder& b = env.b;
  Instr* func = b.load(callee.address, field::kFrameFunc);
  Instr* modes = b.load(func, field::kFunctionModes);
  env.require(b.compare(Cond::NoBits, modes, int64_t{3} << (number + 3) * 2));
  return false;
}

void send(Env& env, const Value& value) {
  const uint32_t number = argumentNumber(env);
  if (env.op->op2_type == IS_CONST) makeRoomForArgument(env, number);
  env.state.set(env.b, env.state.stack.size() - 1, zend::slotOffset(number - 1), value);
}

// Returns whether the parameter may have been passed, which it has then on the current path.
bool receiveDefault(Env& env, Operand parameter, const zval& initial) {
  Builder& b = env.b;
  env.state.loadTag(b, env.slot(parameter));
  const Value value = env.slot(parameter).value;
  const Type seen = expectedOf(value.type, env.profile->op1);
  // When the interpreter enters the function, it has set the default already.
  if (!value.type.is(types::Undef) && !seen.mayBe(types::Undef)) return true;
  Path passed = env.split(hasType(b, value, types::Undef), 0.5);
  if (b.reachable()) env.refine(value, types::Undef);
  if (Z_TYPE(initial) == IS_CONSTANT_AST) {
    interpret(env);
  } else {
    retain(b, makeLiteral(b, initial), Anchor::Held);
    env.setSlot(parameter.offset, makeLiteral(b, initial));
    goToNext(env);
  }
  env.resume(std::move(passed));
  if (b.reachable()) env.refine(value, value.type - types::Undef);
  return b.reachable();
}

bool receiveVariadic(Env& env, Operand parameter) {
  Builder& b = env.b;
  const zend_op_array& code = env.code();
  if (!env.frame().external) {
    zval empty;
    ZVAL_EMPTY_ARRAY(&empty);
    env.setSlot(parameter.offset, makeLiteral(b, empty));
    return true;
  }
  env.state.loadTag(b, env.slot(parameter));
  Path received = env.split(hasType(b, env.slot(parameter).value, types::Undef), 0.8);
  const zend_arg_info& info = code.arg_info[code.num_args];
  const bool isTyped = ZEND_TYPE_IS_SET(info.type);
  const uint32_t kinds = ZEND_TYPE_PURE_MASK(info.type) & MAY_BE_ANY;
  if (isTyped && (env.profile->misses > 0 || kinds != ZEND_TYPE_PURE_MASK(info.type) ||
                  ZEND_TYPE_IS_COMPLEX(info.type) || ZEND_ARG_SEND_MODE(&info) != 0)) {
    interpret(env);
  } else {
    if (isTyped) {
      env.require(b.isNotZero(
          env.call(helper::hasExtraArgumentsOf, {env.frame().address, b.constant(kinds)})));
    }
    env.require(b.compare(Cond::NoBits, loadCallInfo(env), ZEND_CALL_HAS_EXTRA_NAMED_PARAMS));
    env.call(helper::collectVariadic, {env.frame().address});
    env.state.drop(0, parameter.offset);
    env.state.slot(0, parameter.offset, types::Array);
    goToNext(env);
  }
  env.resume(std::move(received));
  if (b.reachable()) env.slot(parameter).value = narrow(b, env.slot(parameter).value, types::Array);
  return true;
}

}  // namespace

bool fetchesByReference(Env& env) {
  const StackEntry& call = env.state.stack.back();
  if (!call.frame->external) return call.sendsByReference;
  Instr* info = env.b.load(call.frame->address, field::kFrameInfo);
  env.require(env.b.compare(Cond::NoBits, info, ZEND_CALL_SEND_ARG_BY_REF, Width::Bits32));
  return false;
}

bool translateCheckArgument(Env& env) {
  Builder& b = env.b;
  const Frame& callee = *env.state.stack.back().frame;
  if (!callee.external) {
    env.state.stack.back().sendsByReference = takesByReference(env, argumentNumber(env));
    return true;
  }
  const uint32_t number = env.op->op2.num;
  if (env.op->op2_type == IS_CONST || number > MAX_ARG_FLAG_NUM || env.profile->misses > 0)
    return false;
  takesByReference(env, number);
  Instr* info = b.load(callee.address, field::kFrameInfo);
  b.store(callee.address, field::kFrameInfo, b.emit(Op::And, info, INT32_MAX));
  return true;
}

bool translateCheckGaps(Env& env) {
  const Frame& callee = *env.state.stack.back().frame;
  Instr* info = env.b.load(callee.address, field::kFrameInfo);
  env.require(env.b.compare(Cond::NoBits, info, ZEND_CALL_MAY_HAVE_UNDEF));
  return true;
}

bool translateSend(Env& env) {
  const zend_op& op = *env.op;
  const Operand operand = zend::op1(op);
  const Seen seen = env.profile->op1;
  const bool isNamed = op.op2_type == IS_CONST;
  if (env.state.stack.back().frame->external && (isNamed || op.op2.num > MAX_ARG_FLAG_NUM))
    return false;
  // A guard that failed in place would leave two paths with different frames.
  if (isNamed && (env.profile->misses > 0 || seen.content().mayBe(types::Undef) ||
                  (operand.isTemporary() && seen.reference())))
    return false;
  const bool byReference =
      op.opcode == ZEND_SEND_REF ||
      (op.opcode == ZEND_SEND_FUNC_ARG ? fetchesByReference(env)
                                       : op.opcode != ZEND_SEND_VAL && op.opcode != ZEND_SEND_VAR &&
                                             takesByReference(env, argumentNumber(env)));
  if (!byReference) {
    send(env, take(env, read(env, operand, seen)));
    return true;
  }
  const bool sendsVariable = op.opcode == ZEND_SEND_REF || op.opcode == ZEND_SEND_VAR_EX ||
                             op.opcode == ZEND_SEND_FUNC_ARG;
  if (!sendsVariable || (!operand.isLocal() && !seen.indirect())) return false;
  const Value reference = referTo(env, locate(env, operand, seen));
  env.consume(operand);
  send(env, reference);
  return true;
}

// Whether an argument was passed is read from its slot, not from the count, so that these oplines
// can run again when the interpreter, which has run them, enters the function.
bool translateReceive(Env& env) {
  const zend_op& op = *env.op;
  const Operand parameter = zend::resultOf(op);
  const zend_arg_info& info = env.code().arg_info[op.op1.num - 1];
  if (op.opcode == ZEND_RECV_VARIADIC) return receiveVariadic(env, parameter);
  if (op.opcode == ZEND_RECV_INIT && !receiveDefault(env, parameter, *zend::op2(op).literal))
    return true;

  Seen seen = env.profile->op1.without(types::Undef);
  if (op.opcode == ZEND_RECV_INIT && env.frame().external &&
      env.profile->op1.content().mayBe(types::Undef)) {
    const zval& initial = *zend::op2(op).literal;
    Z_TYPE(initial) == IS_CONSTANT_AST ? seen.add(kindsOf(info.type)) : seen.add(initial);
  }
  if (!ZEND_TYPE_IS_SET(info.type)) {
    env.state.loadTag(env.b, env.slot(parameter));
    env.requireType(Value{env.slot(parameter).value}, types::Stored - types::Undef, {});
    return true;
  }
  const std::optional<zend::Class> scope =
      ZEND_TYPE_IS_COMPLEX(info.type) ? knownScope(env) : nullptr;
  const Input input = read(env, parameter, seen);
  const bool isReference = input.outer.type.mayBe(types::Reference);
  if (isReference && input.expected.is(types::Long) && !kindsOf(info.type).mayBe(types::Long)) {
    env.requireUsually(env.b.constant(0));
    return true;
  }
  const Value value = requireDeclaredType(env, input.value, input.expected, info.type, scope,
                                          env.profile->targetsOrNone());
  if (value.type.is(types::Double) && input.expected.is(types::Long))
    env.setSlot(parameter.offset, value);
  return true;
}

bool translateArgumentCount(Env& env) {
  env.setResult(makeValue(env.b, types::Long, loadArgumentCount(env)));
  return true;
}

}  // namespace tusk::translate
