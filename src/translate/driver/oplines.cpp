#include "translate/driver/oplines.h"

#include "translate/driver/control_flow.h"
#include "translate/driver/interpret.h"
#include "translate/driver/tracelets.h"
#include "translate/driver/verify.h"
#include "translate/families/arguments.h"
#include "translate/families/families.h"
#include "translate/families/placed_arguments.h"

namespace tusk::translate {
namespace {

constexpr uint8_t kMostHopefulVersions = 20;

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
    {translateGetType, {ZEND_GET_TYPE}},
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
    {translateReadGlobal, {ZEND_FETCH_R, ZEND_FETCH_IS, ZEND_ISSET_ISEMPTY_VAR}},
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
    {translateForeachFetchByReference, {ZEND_FE_FETCH_RW}},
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
    {translateClone, {ZEND_CLONE}},
    {translateFetchClass, {ZEND_FETCH_CLASS}},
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
    {translateUnpack, {ZEND_SEND_UNPACK, ZEND_SEND_ARRAY}},
    {translateReceive, {ZEND_RECV, ZEND_RECV_INIT, ZEND_RECV_VARIADIC}},
    {translateArgumentCount, {ZEND_FUNC_NUM_ARGS}},
    {translateFramelessJump, {ZEND_JMP_FRAMELESS}},
    {translateFramelessCall, {ZEND_FRAMELESS_ICALL_1, ZEND_FRAMELESS_ICALL_2,
                              ZEND_FRAMELESS_ICALL_3}},
    {translateVerifyReturn, {ZEND_VERIFY_RETURN_TYPE}},
    {translateReturn, {ZEND_RETURN}},
    {translateYield, {ZEND_YIELD}},
    {translateEcho, {ZEND_ECHO}},
    {translateThrow, {ZEND_THROW}},
    {translateBeginSilence, {ZEND_BEGIN_SILENCE}},
    {translateEndSilence, {ZEND_END_SILENCE}},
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

// A guard before a call cannot fail in place. But a method call can do without a prediction.
bool cannotBeginCall(const Env& env) {
  const profile::OplineSnapshot& seen = *env.profile;
  if (seen.misses == 0 || !zend::beginsCall(*env.op)) return false;
  return env.op->opcode != ZEND_INIT_METHOD_CALL || env.isTracelet() ||
         seen.saw(profile::Saw::UnusualCallee) || seen.saw(profile::Saw::OwnMethodLookup) ||
         env.job.version > kMostHopefulVersions;
}

bool translateNatively(Env& env) {
  const zend_op& op = *env.op;
  // The stack of pending calls has no other way through these.
  if (op.opcode == ZEND_CHECK_FUNC_ARG) return translateCheckArgument(env);
  if (op.opcode == ZEND_CHECK_UNDEF_ARGS && !env.state.stack.back().frame->external)
    return fillGaps(env);
  if (zend::endsCall(op) && op.opcode != ZEND_CALLABLE_CONVERT) return translateCall(env);
  const bool refused =
      env.profile->misses == UINT8_MAX || env.job.troublesome.contains(&op) || cannotBeginCall(env);
  if (!refused && meetsOnlyFixedArrays(env)) return translateFixedArrayAccess(env);
  return !refused && kTranslations[op.opcode] != nullptr && kTranslations[op.opcode](env);
}

}  // namespace

void translateOpline(Env& env, const zend_op& op, const profile::OplineSnapshot& seen) {
  env.beginOpline(op, seen);
  env.leaveIfExposed(op);
  if (OplineCounts* counts = env.job.options.counts) countOpline(env, counts->native, 1);
  if (!env.job.options.lazyStores) env.state.flush(env.b);
  env.stress();
  if (env.job.options.verify) verifyOperands(env);
  const double weight = env.b.reachable() ? env.b.block()->weight : 0;
  if (!translateNatively(env)) {
    interpret(env);
  } else if (op.opcode != ZEND_RECV) {
    env.report.oplinesPerRun += weight;
  }
  if (env.fallbacks.empty()) return;
  goToNext(env);
  env.merge(env.fallbacks);
  env.isTracelet() ? linkAfterMiss(env) : interpret(env);
}

}  // namespace tusk::translate
