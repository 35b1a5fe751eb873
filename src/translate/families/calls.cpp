#include <algorithm>

#include "runtime/calls.h"
#include "runtime/lookups.h"
#include "runtime/stand_ins.h"
#include "translate/driver/control_flow.h"
#include "translate/driver/inlining.h"
#include "translate/families/builtins.h"
#include "translate/families/callees.h"
#include "translate/families/families.h"
#include "translate/state/frames.h"
#include "translate/state/lookups.h"
#include "translate/state/observers.h"
#include "zend/builtins.h"
#include "zend/observers.h"

namespace tusk::translate {
namespace {

// A callee that takes less than this share of a call's executions is not tested for.
constexpr double kPredictedShare = 0.12;

Instr* resultAddress(Env& env) {
  const Operand result = zend::resultOf(*env.op);
  return result.isSlot() ? env.b.add(env.frame().address, result.offset) : env.b.constant(0);
}

// A declared type says nothing: the value may have changed since it was checked, and a built-in's
// is not checked at all. One of those may also hand out a reference that its container holds,
// and an observer may put anything in a result's place.
Type resultTypeOf(const Frame& callee) {
  const zend_function* function = callee.signature;
  const bool isByValue =
      !callee.external && !zend::hasObservers() &&
      (function == nullptr || (function->type == ZEND_USER_FUNCTION &&
                               (function->common.fn_flags & ZEND_ACC_RETURN_REFERENCE) == 0));
  return isByValue ? types::Plain : types::Stored;
}

// After a helper that has ended the call, popped its frame, and left the result in memory.
void goOnUnlessStopped(Env& env, Instr* stopped) {
  const Frame& callee = *env.state.stack.back().frame;
  // The helper stops for that too.
  env.state.mayBeExposed = false;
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
  Builder& b = env.b;
  const Frame& callee = *env.state.stack.back().frame;
  if (callee.external) {
    Instr* func = b.load(callee.address, field::kFrameFunc);
    Instr* flags = b.load(func, field::kFunctionFlags);
    env.exitUnless(b.compare(Cond::NoBits, flags, zend::kWarnsOnCall), ExitReason::Planned);
  }
  goOnUnlessStopped(env, env.call(helper::runCall, {callee.address, resultAddress(env)}));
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
  Builder& b = env.b;
  Instr* record = callee.signature != nullptr ? b.pointer(profile::recordOf(*callee.signature))
                                              : loadRecord(env, callee.func);
  return b.load(record, field::kNativeEntry);
}

void callCompiled(Env& env) {
  Builder& b = env.b;
  const Frame& callee = *env.state.stack.back().frame;
  env.state.stack.back().phase = StackEntry::Phase::Called;
  env.state.flush(b, VmState::Audience::Callee);
  if (callee.signature == nullptr) {
    Builder::Label complete;
    Instr* declared = b.load(callee.func, field::kFunctionParameters);
    ir::Block* missing =
        b.branch(b.compare(Cond::Eq, declared, callee.passed, Width::Bits32), ir::kAlmostAlways);
    b.jump(complete);
    b.setBlock(missing);
    env.call(helper::clearMissingParameters, {callee.address});
    b.jump(complete);
    b.bind(complete);
  }
  Instr* call = b.emit(Op::CallPhp, {loadEntry(env, callee), callee.address});
  const Value returned = makePair(b, call, types::Any);
  b.guard(b.compare(Cond::Ge, returned.tag, int64_t{0}, Width::Bits32),
          env.emptyState(ExitKind::AfterCall));

  env.state.pop();
  env.state.forgetLoadedValues();
  env.forgetWhatChanges(*call);
  env.state.storedTop = env.state.storedCurrent = nullptr;
  restoreCurrentFrame(env);
  env.setResult(narrow(b, returned, resultTypeOf(callee)));
  Value owned = ownedBy(env, callee);
  if (callee.owns == Frame::Owns::Closure) {
    // If the interpreter has finished the call, it has released the closure and cleared this flag.
    Instr* info = b.load(callee.address, field::kFrameInfo);
    owned.tag = b.emit(Op::Select, {b.compare(Cond::AnyBits, info, ZEND_CALL_CLOSURE), owned.tag,
                                    b.constant(IS_NULL)});
  }
  env.release({{owned, ir::RootCheck::Direct}});
}

Instr* handlerOf(Env& env, const Frame& callee) {
  const zend_function& builtin = *callee.signature;
  zif_handler standIn = nullptr;
  if (env.job.options.intrinsics) standIn = runtime::findStandInThatComputes(builtin);
  if (standIn == nullptr && env.job.options.directCallbacks)
    standIn = runtime::findStandInThatCallsBack(builtin);
  if (standIn == nullptr || !zend::mayBypass(builtin)) standIn = zend::builtinHook;
  return standIn != nullptr ? env.b.pointer(reinterpret_cast<const void*>(standIn))
                            : env.b.load(callee.func, field::kBuiltinHandler);
}

// After a switch the processor mispredicts each return, so no helper stands in between.
void switchFibers(Env& env, const Frame& callee) {
  Builder& b = env.b;
  const zif_handler handler = callee.signature->internal_function.handler;
  env.exitUnless(b.compare(Cond::Eq, b.load(callee.func, field::kBuiltinHandler),
                           reinterpret_cast<int64_t>(handler)),
                 ExitReason::Planned);
  env.state.stack.back().phase = StackEntry::Phase::Called;
  env.state.flush(b);
  const Value null = makeValue(b, types::Null);
  storeValue(b, callee.address, field::kUnusedResult, null);
  Instr* result = b.add(callee.address, field::kUnusedResult.offset);
  if (zend::resultOf(*env.op).isSlot()) {
    storeValue(b, env.frame().address, field::kTemporary.plus(env.op->result.var), null);
    result = resultAddress(env);
  }
  b.store(field::kCurrentFrame, callee.address);
  env.call(Helper::builtin(handler), {callee.address, result});
  goOnUnlessStopped(env, env.call(helper::finishBuiltin, {callee.address}));
}

void callBuiltin(Env& env, const Frame& callee) {
  if (callee.signature->common.scope == zend_ce_fiber && zend::builtinHook == nullptr &&
      !zend::hasObservers())
    return switchFibers(env, callee);
  env.state.stack.back().phase = StackEntry::Phase::Called;
  const bool isPlain = callee.owns == Frame::Owns::Nothing && zend::resultOf(*env.op).isSlot();
  const Helper& runner = zend::hasObservers() ? helper::runObservedBuiltin
                         : isPlain            ? helper::runPlainBuiltin
                                              : helper::runBuiltin;
  goOnUnlessStopped(env,
                    env.call(runner, {callee.address, resultAddress(env), handlerOf(env, callee)}));
}

// Makes the call with `makeCall` where an observer may want it, and goes on where none does.
template <typename MakeCall>
void callIfObserved(Env& env, MakeCall makeCall) {
  if (!zend::hasObservers()) return;
  const Frame& callee = *env.state.stack.back().frame;
  Instr* isQuiet = env.unlessStressed(isUnobserved(env, callee.func, *callee.signature));
  Path unobserved = env.split(env.b.isZero(isQuiet), kObservedShare);
  if (env.b.reachable()) makeCall();
  goToNext(env);
  env.resume(std::move(unobserved));
}

void inlineUnlessObserved(Env& env) {
  callIfObserved(env, [&] { callCompiled(env); });
  if (env.b.reachable()) inlineCall(env);
}

void callKnown(Env& env, double share) {
  const Frame& callee = *env.state.stack.back().frame;
  const zend_function& function = *callee.signature;
  if (function.type == ZEND_INTERNAL_FUNCTION) {
    if (mayCallWithoutFrame(env)) callIfObserved(env, [&] { callBuiltin(env, callee); });
    if (env.b.reachable() && !callWithoutFrame(env)) callBuiltin(env, callee);
    return;
  }
  if (profile::recordOf(function) == nullptr ||
      (function.common.fn_flags & ZEND_ACC_GENERATOR) != 0) {
    return callUnknown(env);
  }
  const bool hasExtras = callee.passed > function.common.num_args;
  const bool inlines = !hasExtras && shouldInline(env, callee, share);
  if (!inlines || zend::hasObservers()) requireNativeRoom(env);
  Frame called = callee;
  called.returnValue = resultAddress(env);
  if (hasExtras) moveExtraArguments(env, called);
  replaceInnermostFrame(env, called);
  clearMissingParameters(env, called);
  inlines ? inlineUnlessObserved(env) : callCompiled(env);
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
    replaceInnermostFrame(env, known);
    resizeInnermostFrame(env);
    const profile::OplineSnapshot& profile = *env.profile;
    if (env.b.reachable()) callKnown(env, 1);
    goToNext(env);
    env.resume(std::move(other));
    env.profile = &profile;
    if (!env.b.reachable()) return;
  }
  requireNativeRoom(env);
  Frame called = *env.state.stack.back().frame;
  called.returnValue = resultAddress(env);
  replaceInnermostFrame(env, called);
  callCompiled(env);
}

}  // namespace

void callGetHook(Env& env, const zend_function& hook, const Input& object, double share) {
  Frame frame = frameFor(env, hook);
  frame.passed = 0;
  // An exit runs the opline again, so it must find no call pending.
  const bool inlines = shouldInline(env, frame, share);
  if (!inlines) requireNativeRoom(env);
  const StackTop end = reserveFrame(env, frame);
  if (!env.b.reachable()) return;
  if (object.operand.isSlot()) take(env, object);
  bindThis(env, frame, object.value,
           object.operand.isSlot() ? Frame::Owns::This : Frame::Owns::Nothing);
  frame.returnValue = resultAddress(env);
  pushFrame(env, frame, end, object.value.type);
  auto fallbacks = std::exchange(env.fallbacks, {});
  const profile::OplineSnapshot* profile = env.profile;
  inlines ? inlineCall(env) : callCompiled(env);
  env.fallbacks = std::move(fallbacks);
  env.profile = profile;
}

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
