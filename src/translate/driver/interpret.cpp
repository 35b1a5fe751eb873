#include "translate/driver/interpret.h"

#include <algorithm>

#include "runtime/accessors.h"
#include "runtime/callables.h"
#include "translate/driver/control_flow.h"
#include "translate/families/families.h"
#include "translate/state/frames.h"

namespace tusk::translate {
namespace {

// The handlers of these leave the frame, or return to C.
bool leavesFrame(uint8_t opcode) {
  return opcode == ZEND_RETURN || opcode == ZEND_RETURN_BY_REF || opcode == ZEND_YIELD ||
         opcode == ZEND_GENERATOR_CREATE || opcode == ZEND_FAST_RET;
}

// These checks must not be done again for the interpreter's call: that of a callable may warn, and
// a reference may have changed while a later argument was converted.
bool receivesOnlyOnce(const Env& env) {
  if (!env.frame().external || env.activation->indexOf(*env.op) >= zend::bodyStartOf(env.code()))
    return false;
  const zend_arg_info& parameter = env.code().arg_info[env.op->op1.num - 1];
  return (ZEND_TYPE_PURE_MASK(parameter.type) & MAY_BE_CALLABLE) != 0 ||
         (ZEND_TYPE_IS_SET(parameter.type) && ZEND_ARG_SEND_MODE(&parameter) != 0);
}

// The handler goes by the argument count, and runs all RECV_INITs in a row. So it would evaluate
// a default such as `new Logger` again, which the interpreter or an earlier handler has set.
bool mayRepeatDefault(Env& env) {
  if (env.op->opcode != ZEND_RECV_INIT) return false;
  env.state.loadTag(env.b, env.slot(zend::resultOf(*env.op)));
  if (env.slot(zend::resultOf(*env.op)).value.type.is(types::Undef)) return false;
  for (const zend_op* op = env.op; op->opcode == ZEND_RECV_INIT; ++op) {
    if (Z_TYPE_P(zend::op2(*op).literal) == IS_CONSTANT_AST) return true;
  }
  return false;
}

// Returns the opline behind those that the handler runs in one go.
const zend_op* forgetWhatHandlerWrites(Env& env) {
  const uint32_t depth = env.activation->depth;
  const zend_op* op = env.op;
  do {
    const auto forget = [&](Operand operand, bool mayWrite) {
      if (operand.isSlot() && (mayWrite || operand.isTemporary()))
        env.state.drop(depth, operand.offset);
    };
    if (!zend::keepsOp1(*op)) forget(zend::op1(*op), zend::mayWriteOp1(*op));
    forget(zend::op2(*op), zend::mayWriteOp2(*op));
    forget(zend::resultOf(*op), true);
    if (zend::hasOpData(*op)) forget(zend::opData(*op), zend::mayWriteOp1(op[1]));
    op = zend::nextOf(*op);
  } while ((env.op->opcode == ZEND_BIND_GLOBAL || env.op->opcode == ZEND_RECV_INIT) &&
           op->opcode == env.op->opcode);

  const bool isRope = env.op->opcode >= ZEND_ROPE_INIT && env.op->opcode <= ZEND_ROPE_END;
  const size_t innermost = env.state.stack.size() - 1;
  std::erase_if(env.state.slots, [&](const Slot& slot) {
    const bool isTemporary = slot.depth == depth && !env.state.isLocal(slot);
    return (isRope && isTemporary) || (zend::sendsArgument(*env.op) && slot.depth == innermost);
  });
  env.running().storedWord(HeaderWord::Opline) = nullptr;
  return op;
}

// The handler has left the path that the code expects: it has thrown, say, or begun an include.
void exitToHandlersChoice(Env& env, Instr* next) {
  if (!env.b.reachable()) return;
  env.call(helper::setCurrentOpline, {next});
  env.b.terminate(Op::Exit, {}, env.emptyState(ExitKind::Resume));
}

// Goes on, with the handler's next opline being `expected`, and returns the other case.
Path splitAt(Env& env, Instr* next, const zend_op& expected, double probability) {
  return env.split(env.b.compare(Cond::Eq, next, env.b.pointer(&expected)), probability);
}

// Unless it fails, the handler suspends the generator, or ends it and frees its frame.
void leaveGenerator(Env& env, Instr* next) {
  Path goesOn = splitAt(env, next, *zend_get_halt_op(), ir::kAlmostAlways);
  env.b.terminate(Op::Return, {env.b.constant(0), env.b.constant(runtime::kTagHalt)});
  env.resume(std::move(goesOn));
  exitToHandlersChoice(env, next);
}

// Each include has a site behind it. In a script that loads hundreds of files, regions that went
// on would each hold the whole rest.
bool endsRegion(const Env& env) {
  return env.op->opcode == ZEND_INCLUDE_OR_EVAL && env.code().function_name == nullptr &&
         !env.isTracelet() &&
         env.activation->graph->blocks[env.activation->block].loop == region::kNone;
}

void followHandler(Env& env, Instr* next, const zend_op& behind) {
  const zend_op& op = *env.op;
  if (endsRegion(env)) return exitToHandlersChoice(env, next);
  // `new` skips the call of a constructor that does not exist.
  if (op.opcode == ZEND_NEW && op.extended_value == 0 && behind.opcode == ZEND_DO_FCALL) {
    Path other = splitAt(env, next, (&behind)[1], 0.5);
    goTo(env, (&behind)[1]);
    env.resume(std::move(other));
  }
  std::vector<const zend_op*> successors;
  zend::appendSuccessors(env.code(), op, successors);
  if (zend::jumpTargetOf(op) == nullptr && zend::fallsThrough(op)) successors = {&behind};
  std::ranges::sort(successors);
  successors.erase(std::ranges::unique(successors).begin(), successors.end());
  for (const zend_op* successor : successors) {
    const bool isLast = successor == successors.back();
    Path other =
        splitAt(env, next, *successor,
                isLast ? ir::kAlmostAlways : std::min(probabilityOf(env, *successor), 0.99));
    if (zend::beginsCall(op)) adoptPendingFrame(env);
    if (zend::endsCall(op) || zend::mayMoveCall(op)) popFrameAfterEngine(env);
    if (zend::mayMoveCall(op)) adoptPendingFrame(env);
    goTo(env, *successor);
    env.resume(std::move(other));
  }
  exitToHandlersChoice(env, next);
}

const Helper& runnerOf(const Env& env) {
  const zend_op& op = *env.op;
  if (runtime::namesCalleeByValue(op)) return helper::beginNamedCall;
  const bool meetsAccessors =
      env.profile->saw(profile::Saw::Undeclared) && !env.profile->saw(profile::Saw::NoAccessor);
  if (env.job.options.directCallbacks && runtime::mayCallAccessor(op) && meetsAccessors)
    return helper::callAccessor;
  return zend::mayUseRunTimeCache(op.opcode) ? helper::interpretOne : helper::callHandler;
}

}  // namespace

void countOpline(Env& env, OplineCounts::ByOpcode& counters, int64_t step) {
  Instr* counter = env.b.pointer(&counters[env.op->opcode]);
  env.b.store(counter, field::kCounter, env.b.add(env.b.load(counter, field::kCounter), step));
}

const void* handlerFunction(const Env& env) {
  // The engine finds the function by the handler, which Tusk may have replaced.
  // Other workers may be patching it, so the copy leaves it out.
  zend_op original{};
  std::memcpy(&original.op1, &env.op->op1, sizeof original - offsetof(zend_op, op1));
  original.handler = env.function().record.originalHandler(env.activation->indexOf(*env.op));
  return zend_get_opcode_handler_func(&original);
}

void interpret(Env& env) {
  const zend_op& op = *env.op;
  if (!env.b.reachable()) return;
  if (mayRepeatDefault(env)) return leaveToInterpreter(env);
  if (OplineCounts* counts = env.job.options.counts) {
    countOpline(env, counts->native, -1);
    countOpline(env, counts->interpreted, 1);
  }
  if (leavesFrame(op.opcode) || (receivesOnlyOnce(env) && env.isTracelet())) {
    return leaveToInterpreter(env);
  } else if (receivesOnlyOnce(env)) {
    Path unchecked = env.split(env.hasReceived, 0.5);
    goToNext(env);
    env.resume(std::move(unchecked));
  }
  if (op.opcode == ZEND_YIELD_FROM) prepareToSuspend(env);
  Instr* next = env.call(runnerOf(env), {env.frame().address, env.b.pointer(&op),
                                         env.b.pointer(handlerFunction(env))});
  if (op.opcode == ZEND_YIELD_FROM || op.opcode == ZEND_GENERATOR_RETURN)
    return leaveGenerator(env, next);
  // A few handlers go on although something has thrown, and only the interpreter knows how far.
  Instr* trouble = env.hasException();
  if (std::exchange(env.state.mayBeExposed, false)) {
    Instr* info = env.b.load(env.frame().address, field::kFrameInfo);
    trouble = env.b.emit(Op::Or, {trouble, env.b.emit(Op::And, info, ZEND_CALL_HAS_SYMBOL_TABLE)});
  }
  Path quiet = env.split(env.b.isNotZero(trouble), ir::kAlmostNever, true);
  exitToHandlersChoice(env, next);
  env.resume(std::move(quiet));
  followHandler(env, next, *forgetWhatHandlerWrites(env));
}

}  // namespace tusk::translate
