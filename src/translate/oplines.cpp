#include "translate/oplines.h"

#include <algorithm>

#include "runtime/callables.h"
#include "runtime/calls.h"
#include "translate/arguments.h"
#include "translate/control_flow.h"
#include "translate/frames.h"
#include "translate/tracelets.h"
#include "translate/unbuilt_lists.h"
#include "translate/verify.h"

namespace tusk::translate {
namespace {

using Translation = bool (*)(Env&);

bool translateNothing(Env&) { return true; }

bool translateJump(Env& env) {
  goTo(env, *zend::jumpTargetOf(*env.op));
  return true;
}

// These fetch for reading or for writing, as the callee wants the argument.
template <Translation ForReading, Translation ForWriting>
bool translateArgumentFetch(Env& env) {
  if (!fetchesByReference(env)) return env.op->op2_type != IS_UNUSED && ForReading(env);
  return (env.op->op1_type & (IS_CONST | IS_TMP_VAR)) == 0 && ForWriting(env);
}

// clang-format off
constexpr struct {
  Translation translation;
  std::initializer_list<uint8_t> opcodes;
} kFamilies[] = {
    {translateNothing, {ZEND_NOP}},
    {translateJump, {ZEND_JMP}},
    {translateBinary, {ZEND_ADD, ZEND_SUB, ZEND_MUL, ZEND_DIV, ZEND_MOD, ZEND_SL, ZEND_SR,
                       ZEND_BW_OR, ZEND_BW_AND, ZEND_BW_XOR}},
    {translatePower, {ZEND_POW}},
    {translateBitwiseNot, {ZEND_BW_NOT}},
    {translateCast, {ZEND_CAST}},
    {translateIdentity, {ZEND_IS_IDENTICAL, ZEND_IS_NOT_IDENTICAL, ZEND_CASE_STRICT}},
    {translateLooseComparison, {ZEND_IS_EQUAL, ZEND_IS_NOT_EQUAL, ZEND_CASE, ZEND_IS_SMALLER,
                                ZEND_IS_SMALLER_OR_EQUAL, ZEND_SPACESHIP}},
    {translateTypeCheck, {ZEND_TYPE_CHECK}},
    {translateBool, {ZEND_BOOL, ZEND_BOOL_NOT}},
    {translateConditionalJump, {ZEND_JMPZ, ZEND_JMPNZ, ZEND_JMPZ_EX, ZEND_JMPNZ_EX}},
    {translateCoalesce, {ZEND_COALESCE, ZEND_JMP_SET}},
    {translateJumpIfNull, {ZEND_JMP_NULL}},
    {translateSwitch, {ZEND_SWITCH_LONG, ZEND_SWITCH_STRING, ZEND_MATCH}},
    {translateAssign, {ZEND_ASSIGN}},
    {translateUpdate, {ZEND_ASSIGN_OP, ZEND_PRE_INC, ZEND_PRE_DEC, ZEND_POST_INC, ZEND_POST_DEC}},
    {translateCopy, {ZEND_QM_ASSIGN, ZEND_COPY_TMP, ZEND_CHECK_VAR}},
    {translateFree, {ZEND_FREE}},
    {translateUnsetLocal, {ZEND_UNSET_CV}},
    {translateIssetLocal, {ZEND_ISSET_ISEMPTY_CV}},
    {translateAssignReference, {ZEND_ASSIGN_REF}},
    {translateBindGlobal, {ZEND_BIND_GLOBAL}},
    {translateBindStatic, {ZEND_BIND_STATIC, ZEND_BIND_INIT_STATIC_OR_JMP}},
    {translateConcat, {ZEND_CONCAT, ZEND_FAST_CONCAT}},
    {translateRope, {ZEND_ROPE_INIT, ZEND_ROPE_ADD, ZEND_ROPE_END}},
    {translateStrlen, {ZEND_STRLEN}},
    {translateFetchElement, {ZEND_FETCH_DIM_R, ZEND_FETCH_DIM_IS, ZEND_FETCH_LIST_R}},
    {translateIssetElement, {ZEND_ISSET_ISEMPTY_DIM_OBJ}},
    {translateKeyExists, {ZEND_ARRAY_KEY_EXISTS}},
    {translateInArray, {ZEND_IN_ARRAY}},
    {translateCount, {ZEND_COUNT}},
    {translateFetchElementForWrite, {ZEND_FETCH_DIM_W, ZEND_FETCH_DIM_RW}},
    {translateArgumentFetch<translateFetchElement, translateFetchElementForWrite>,
     {ZEND_FETCH_DIM_FUNC_ARG}},
    {translateAssignElement, {ZEND_ASSIGN_DIM}},
    {translateUpdateElement, {ZEND_ASSIGN_DIM_OP}},
    {translateUnsetElement, {ZEND_UNSET_DIM}},
    {translateArrayLiteral, {ZEND_INIT_ARRAY, ZEND_ADD_ARRAY_ELEMENT}},
    {translateForeachReset, {ZEND_FE_RESET_R}},
    {translateForeachFetch, {ZEND_FE_FETCH_R}},
    {translateForeachFree, {ZEND_FE_FREE}},
    {translateFetchProperty, {ZEND_FETCH_OBJ_R, ZEND_FETCH_OBJ_IS}},
    {translateIssetProperty, {ZEND_ISSET_ISEMPTY_PROP_OBJ}},
    {translateFetchPropertyForWrite, {ZEND_FETCH_OBJ_W, ZEND_FETCH_OBJ_RW, ZEND_FETCH_OBJ_UNSET}},
    {translateArgumentFetch<translateFetchProperty, translateFetchPropertyForWrite>,
     {ZEND_FETCH_OBJ_FUNC_ARG}},
    {translateAssignProperty, {ZEND_ASSIGN_OBJ}},
    {translateUpdateProperty, {ZEND_ASSIGN_OBJ_OP, ZEND_PRE_INC_OBJ, ZEND_PRE_DEC_OBJ,
                               ZEND_POST_INC_OBJ, ZEND_POST_DEC_OBJ}},
    {translateConstant, {ZEND_FETCH_CONSTANT}},
    {translateClassConstant, {ZEND_FETCH_CLASS_CONSTANT}},
    {translateStaticProperty, {ZEND_FETCH_STATIC_PROP_R, ZEND_FETCH_STATIC_PROP_IS,
                               ZEND_FETCH_STATIC_PROP_W, ZEND_FETCH_STATIC_PROP_RW,
                               ZEND_FETCH_STATIC_PROP_FUNC_ARG, ZEND_ISSET_ISEMPTY_STATIC_PROP,
                               ZEND_ASSIGN_STATIC_PROP, ZEND_ASSIGN_STATIC_PROP_OP,
                               ZEND_PRE_INC_STATIC_PROP, ZEND_PRE_DEC_STATIC_PROP,
                               ZEND_POST_INC_STATIC_PROP, ZEND_POST_DEC_STATIC_PROP}},
    {translateNew, {ZEND_NEW}},
    {translateInstanceOf, {ZEND_INSTANCEOF}},
    {translateFetchThis, {ZEND_FETCH_THIS}},
    {translateClassName, {ZEND_GET_CLASS, ZEND_GET_CALLED_CLASS, ZEND_FETCH_CLASS_NAME}},
    {translateDeclareClosure, {ZEND_DECLARE_LAMBDA_FUNCTION}},
    {translateBindLexical, {ZEND_BIND_LEXICAL}},
    {translateInitFunctionCall, {ZEND_INIT_FCALL, ZEND_INIT_FCALL_BY_NAME,
                                 ZEND_INIT_NS_FCALL_BY_NAME}},
    {translateInitMethodCall, {ZEND_INIT_METHOD_CALL}},
    {translateInitStaticCall, {ZEND_INIT_STATIC_METHOD_CALL}},
    {translateInitClosureCall, {ZEND_INIT_DYNAMIC_CALL, ZEND_INIT_USER_CALL}},
    {translateSend, {ZEND_SEND_VAL, ZEND_SEND_VAL_EX, ZEND_SEND_VAR, ZEND_SEND_VAR_EX,
                     ZEND_SEND_VAR_NO_REF_EX, ZEND_SEND_REF, ZEND_SEND_FUNC_ARG, ZEND_SEND_USER}},
    {translateReceive, {ZEND_RECV, ZEND_RECV_INIT, ZEND_RECV_VARIADIC}},
    {translateArgumentCount, {ZEND_FUNC_NUM_ARGS}},
    {translateFramelessJump, {ZEND_JMP_FRAMELESS}},
    {translateFramelessCall, {ZEND_FRAMELESS_ICALL_1, ZEND_FRAMELESS_ICALL_2,
                              ZEND_FRAMELESS_ICALL_3}},
    {translateVerifyReturn, {ZEND_VERIFY_RETURN_TYPE}},
    {translateReturn, {ZEND_RETURN}},
    {translateYield, {ZEND_YIELD}},
    {translateEcho, {ZEND_ECHO}},
    {translateFinallyCall, {ZEND_FAST_CALL}},
    {translateFinallyReturn, {ZEND_FAST_RET}},
    {translateDefined, {ZEND_DEFINED}},
    {translateCheckGaps, {ZEND_CHECK_UNDEF_ARGS}},
};
// clang-format on

constexpr std::array<Translation, 256> kTranslations = [] {
  std::array<Translation, 256> byOpcode{};
  for (const auto& family : kFamilies) {
    for (const uint8_t opcode : family.opcodes) byOpcode[opcode] = family.translation;
  }
  return byOpcode;
}();

// The handlers of these leave the frame, or return to C.
bool leavesFrame(uint8_t opcode) {
  return opcode == ZEND_RETURN || opcode == ZEND_RETURN_BY_REF || opcode == ZEND_YIELD ||
         opcode == ZEND_YIELD_FROM || opcode == ZEND_GENERATOR_CREATE ||
         opcode == ZEND_GENERATOR_RETURN || opcode == ZEND_FAST_RET;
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

void count(Env& env, uint64_t* counters, int64_t step) {
  Instr* counter = env.b.pointer(counters + env.op->opcode);
  env.b.store(counter, 0, alias::Volatile,
              env.b.add(env.b.load(counter, 0, alias::Volatile), step));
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
  env.call(TUSK_HELPER(runtime::setCurrentOpline, alias::All, alias::All), {next}, ir::Rep::None);
  env.b.terminate(Op::Exit, {}, env.emptyState(ExitKind::Resume));
}

// Goes on, with the handler's next opline being `expected`, and returns the other case.
Path splitAt(Env& env, Instr* next, const zend_op& expected, double probability) {
  return env.split(env.b.compare(Cond::Eq, next, env.b.pointer(&expected)), probability);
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

bool translateNatively(Env& env) {
  const zend_op& op = *env.op;
  // The stack of pending calls has no other way through these.
  if (op.opcode == ZEND_CHECK_FUNC_ARG) return translateCheckArgument(env);
  if (zend::endsCall(op) && op.opcode != ZEND_CALLABLE_CONVERT) return translateCall(env);
  const bool refused = env.profile->misses == UINT8_MAX || env.request.troublesome.contains(&op) ||
                       (env.profile->misses > 0 && zend::beginsCall(op));
  return !refused && kTranslations[op.opcode] != nullptr && kTranslations[op.opcode](env);
}

}  // namespace

const void* handlerFunction(const Env& env) {
  // The engine finds the function by the handler, which Tusk may have replaced.
  zend_op original = *env.op;
  original.handler = env.activation->record.originalHandler(env.activation->indexOf(*env.op));
  return zend_get_opcode_handler_func(&original);
}

void interpret(Env& env) {
  const zend_op& op = *env.op;
  buildLists(env);
  if (!env.b.reachable()) return;
  if (mayRepeatDefault(env)) return leaveToInterpreter(env);
  if (OplineCounts* counts = env.request.options.counts) {
    count(env, counts->native, -1);
    count(env, counts->interpreted, 1);
  }
  if (leavesFrame(op.opcode) || (receivesOnlyOnce(env) && env.isTracelet())) {
    return leaveToInterpreter(env);
  } else if (receivesOnlyOnce(env)) {
    Path unchecked = env.split(env.hasReceived, 0.5);
    goToNext(env);
    env.resume(std::move(unchecked));
  }
  Instr* next = env.callReentrant(
      runtime::namesCalleeByValue(op) ? TUSK_HELPER(runtime::beginNamedCall, 0, 0)
                                      : TUSK_HELPER(runtime::interpretOne, 0, 0),
      {env.frame().address, env.b.pointer(&op), env.b.pointer(handlerFunction(env))});
  followHandler(env, next, *forgetWhatHandlerWrites(env));
}

void translateOpline(Env& env, const zend_op& op, const profile::OplineProfile& seen) {
  env.beginOpline(op, seen);
  if (OplineCounts* counts = env.request.options.counts) count(env, counts->native, 1);
  if (!env.request.options.lazyStores) env.state.flush(env.b);
  if (env.request.options.stress != nullptr) env.stress();
  if (env.request.options.verify && !hasUnbuiltLists(env)) verifyOperands(env);
  if (!translateUnbuiltList(env) && !translateNatively(env)) interpret(env);
  if (env.misses.empty()) return;
  goToNext(env);
  env.merge(env.misses);
  env.isTracelet() ? linkAfterMiss(env) : interpret(env);
}

}  // namespace tusk::translate
