#include <algorithm>

#include "runtime/calls.h"
#include "runtime/iterators.h"
#include "runtime/lookups.h"
#include "translate/builtins.h"
#include "translate/callees.h"
#include "translate/control_flow.h"
#include "translate/frames.h"
#include "translate/inlining.h"
#include "translate/lookups.h"
#include "translate/oplines.h"

namespace tusk::translate {
namespace {

// A callee that takes less than this share of a call's executions is not tested for.
constexpr double kPredictedShare = 0.12;

Instr* resultAddress(Env& env) {
  const Operand result = zend::resultOf(*env.op);
  return result.isSlot() ? env.b.add(env.frame().address, result.offset) : env.b.constant(0);
}

Type resultTypeOf(const Frame& callee) {
  const zend_function* function = callee.signature;
  if (callee.external) return types::Plain | types::Reference;
  if (function == nullptr) return types::Plain;
  const uint32_t flags = function->common.fn_flags;
  if ((flags & ZEND_ACC_RETURN_REFERENCE) != 0) return types::Plain | types::Reference;
  if ((flags & ZEND_ACC_GENERATOR) != 0) return types::Object;
  // Nothing checks what a built-in returns.
  const bool isChecked =
      function->type == ZEND_USER_FUNCTION && (flags & ZEND_ACC_HAS_RETURN_TYPE) != 0;
  return isChecked ? kindsOf(function->common.arg_info[-1].type) : types::Plain;
}

void replaceFrame(Env& env, const Frame& frame) {
  env.state.stack.back().frame = &env.frames.emplace_back(frame);
  env.changed();
}

// The helper makes the call, pops its frame, and leaves the result in memory.
void callThroughHelper(Env& env, const Helper& helper, zif_handler handler = nullptr) {
  const Frame& callee = *env.state.stack.back().frame;
  Instr* stopped = env.callReentrant(
      helper,
      {callee.address, resultAddress(env), env.b.pointer(reinterpret_cast<const void*>(handler))});
  env.b.guard(env.b.isZero(stopped), env.emptyState(ExitKind::AfterCall), true);
  popFrameAfterEngine(env);
  env.state.storedCurrent = env.frame().address;
  if (callee.signature == nullptr || callee.signature->type != ZEND_INTERNAL_FUNCTION)
    env.state.forgetLoadedValues();
  if (const Operand result = zend::resultOf(*env.op); result.isSlot()) {
    env.state.drop(env.activation->depth, result.offset);
    env.state.slot(env.activation->depth, result.offset, resultTypeOf(callee));
  }
}

void callUnknown(Env& env) {
  ir::Builder& b = env.b;
  const Frame& callee = *env.state.stack.back().frame;
  if (callee.external) {
    Instr* func = b.load(callee.address, offsetof(zend_execute_data, func), alias::Frame);
    Instr* flags =
        b.load(func, offsetof(zend_function, common.fn_flags), alias::Immutable, Width::Bits32);
    env.exitUnless(b.compare(Cond::NoBits, flags, zend::kWarnsOnCall), ExitReason::Planned);
  }
  callThroughHelper(env, TUSK_HELPER(runtime::runCall, 0, 0));
}

void clearMissingParameters(Env& env, const Frame& callee) {
  const zend_op_array& code = callee.signature->op_array;
  const uint32_t end = code.num_args + ((code.fn_flags & ZEND_ACC_VARIADIC) != 0 ? 1 : 0);
  for (uint32_t parameter = std::min(callee.passed, code.num_args); parameter < end; ++parameter) {
    env.state.set(env.b, env.state.stack.size() - 1, zend::slotOffset(parameter),
                  makeValue(env.b, types::Undef));
  }
}

// Arguments past the declared parameters go behind the callee's temporaries.
void moveExtraArguments(Env& env, Frame& callee) {
  const zend_op_array& code = callee.signature->op_array;
  const uint32_t depth = env.state.stack.size() - 1;
  for (uint32_t number = callee.passed; number-- > code.num_args;) {
    Slot& slot = env.state.slot(depth, zend::slotOffset(number), types::Stored);
    env.state.load(env.b, slot);
    const Value value = slot.value;
    const uint32_t place = zend::slotOffset(number - code.num_args + code.last_var + code.T);
    env.state.drop(depth, zend::slotOffset(number));
    env.state.drop(depth, place);
    env.state.set(env.b, depth, place, value);
    if (value.mayBeCounted())
      callee.callInfo = env.b.emit(Op::Or, callee.callInfo, ZEND_CALL_FREE_EXTRA_ARGS);
  }
}

Instr* loadEntry(Env& env, const Frame& callee) {
  ir::Builder& b = env.b;
  Instr* record = callee.signature != nullptr ? b.pointer(profile::recordOf(*callee.signature))
                                              : loadRecord(env, callee.func);
  return b.load(record, offsetof(profile::FunctionRecord, nativeEntry), alias::Volatile);
}

void callCompiled(Env& env) {
  ir::Builder& b = env.b;
  const Frame& callee = *env.state.stack.back().frame;
  env.state.stack.back().phase = StackEntry::Phase::Called;
  env.state.flush(b, VmState::Audience::Callee);
  if (callee.signature == nullptr) {
    ir::Builder::Label complete;
    Instr* declared =
        b.load(callee.func, offsetof(zend_op_array, num_args), alias::Immutable, Width::Bits32);
    ir::Block* missing =
        b.branch(b.compare(Cond::Eq, declared, callee.passed, Width::Bits32), ir::kAlmostAlways);
    b.jump(complete);
    b.setBlock(missing);
    env.call(TUSK_HELPER(runtime::clearMissingParameters, alias::Frame, alias::Frame),
             {callee.address}, ir::Rep::None);
    b.jump(complete);
    b.bind(complete);
  }
  const Value returned =
      makePair(b, b.emit(Op::CallPhp, {loadEntry(env, callee), callee.address}), types::Any);
  b.guard(b.compare(Cond::Ge, returned.tag, int64_t{0}, Width::Bits32),
          env.emptyState(ExitKind::AfterCall));

  env.state.pop();
  env.state.forgetLoadedValues();
  env.state.forgetVisibleLocals();
  env.state.storedTop = env.state.storedCurrent = nullptr;
  restoreCurrentFrame(env);
  env.setResult(narrow(b, returned, resultTypeOf(callee)));
  Value owned = ownedBy(env, callee);
  if (callee.owns == Frame::Owns::Closure) {
    // If the interpreter has finished the call, it has released the closure and cleared this flag.
    Instr* info = b.load(callee.address, offsetof(zend_execute_data, This) + kTagOffset,
                         alias::Frame, Width::Bits32);
    owned.tag = b.emit(Op::Select, {b.compare(Cond::AnyBits, info, ZEND_CALL_CLOSURE), owned.tag,
                                    b.constant(IS_NULL)});
  }
  env.release({{owned, ir::RootCheck::Direct}});
}

void callKnown(Env& env, double share) {
  const Frame& callee = *env.state.stack.back().frame;
  const zend_function& function = *callee.signature;
  if (function.type == ZEND_INTERNAL_FUNCTION) {
    if (callWithoutFrame(env)) return;
    env.state.stack.back().phase = StackEntry::Phase::Called;
    const bool sends = function.common.scope == zend_ce_generator && callee.passed == 1 &&
                       zend::view(function.common.function_name) == "send";
    return callThroughHelper(env, TUSK_HELPER(runtime::runBuiltin, 0, 0),
                             sends ? runtime::sendToGenerator : function.internal_function.handler);
  }
  if (profile::recordOf(function) == nullptr ||
      (function.common.fn_flags & ZEND_ACC_GENERATOR) != 0) {
    return callUnknown(env);
  }
  Frame called = callee;
  called.returnValue = resultAddress(env);
  const bool hasExtras = callee.passed > function.common.num_args;
  if (hasExtras) moveExtraArguments(env, called);
  replaceFrame(env, called);
  clearMissingParameters(env, called);
  !hasExtras&& shouldInline(env, called, share) ? inlineCall(env) : callCompiled(env);
}

// Tests for the callees that are worth inlining, the most frequent first.
void callPredicted(Env& env) {
  const profile::Targets& seen = env.profile->targetsOrNone();
  std::vector<profile::Targets::Entry> entries{seen.known().begin(), seen.known().end()};
  std::ranges::stable_sort(entries, std::greater{}, &profile::Targets::Entry::count);
  double all = seen.others;
  for (const profile::Targets::Entry& entry : entries) all += entry.count;
  double left = all;
  for (const profile::Targets::Entry& entry : entries) {
    const std::optional<profile::Callee> callee = usableCallee(env, entry.target);
    if (!callee || callee->record == nullptr || entry.count < kPredictedShare * all) continue;
    const Frame known = withCallee(env, *env.state.stack.back().frame, *callee);
    if (runtime::isPlainCallee(known.signature, known.passed) == 0 ||
        !shouldInline(env, known, entry.count / left))
      continue;
    env.report.inlining.pop_back();
    Path other = env.split(isCallee(env, *env.state.stack.back().frame, *callee),
                           std::clamp(entry.count / left, 0.01, 0.99));
    left = std::max(left - entry.count, 1.0);
    replaceFrame(env, known);
    resizeInnermostFrame(env);
    const profile::OplineProfile& profile = *env.profile;
    if (env.b.reachable()) callKnown(env, 1);
    goToNext(env);
    env.resume(std::move(other));
    env.profile = &profile;
    if (!env.b.reachable()) return;
  }
  Frame called = *env.state.stack.back().frame;
  called.returnValue = resultAddress(env);
  replaceFrame(env, called);
  callCompiled(env);
}

}  // namespace

bool translateCall(Env& env) {
  StackEntry& entry = env.state.stack.back();
  entry.sendsByReference = false;
  if (entry.frame->external) {
    callUnknown(env);
  } else if (entry.frame->signature != nullptr) {
    callKnown(env, 1);
  } else {
    callPredicted(env);
  }
  return true;
}

}  // namespace tusk::translate
