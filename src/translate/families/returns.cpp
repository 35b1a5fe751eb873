#include "translate/driver/control_flow.h"
#include "translate/families/families.h"
#include "translate/state/frames.h"
#include "translate/state/lookups.h"
#include "translate/state/observers.h"
#include "zend/observers.h"

namespace tusk::translate {
namespace {

// A function with more locals than this has them released by a loop in the runtime.
constexpr int kReleasedInLineLimit = 40;

Value loadLocal(Env& env, uint32_t number) {
  Slot& slot = env.state.slot(env.activation->depth, zend::slotOffset(number), types::Stored);
  if (slot.value.mayBeCounted()) env.state.load(env.b, slot);
  return slot.value;
}

struct Result {
  Value value;
  bool mayHaveThrown = false;
};

// Takes the returned value, or drops it. Any destructor that this runs still sees the frame.
Result takeResult(Env& env, const Input& input, bool isUsed) {
  const Value null = makeValue(env.b, types::Null);
  const bool moves = input.operand.isLocal() && !input.outer.type.mayBe(types::Reference) &&
                     input.value.mayBeCounted();
  // Where there are observers, the engine makes a result for them, and drops it before the locals.
  const bool isForObservers = !isUsed && moves && zend::hasObservers();
  if (!isUsed && !isForObservers) {
    const Drop drop = discard(env, input);
    env.releaseOne(drop, ExitKind::Stay);
    return {null, drop.value.mayHaveDestructor()};
  }
  if (!moves) return {take(env, input)};
  // The engine moves a local's value out, and tells the collector as if it had released it.
  if (input.value.mayHaveDestructor()) {
    retain(env.b, input.value, Anchor::Held);
    env.releaseOne({input.value, ir::RootCheck::Direct}, ExitKind::Stay);
  }
  if (env.code().last_var > kReleasedInLineLimit || env.frame().dynamicScope || isForObservers)
    env.setSlot(input.operand.offset, null);
  env.slot(input.operand).value = null;
  if (isForObservers) env.releaseOne({input.value}, ExitKind::Stay);
  return {isForObservers ? null : input.value, input.value.mayHaveDestructor()};
}

void returnInline(Env& env, const Input& input) {
  const Frame& frame = env.frame();
  const Activation& caller = *env.activation->caller;
  const zend_op& call = *env.state.stack[caller.depth].opline;
  const Operand result = zend::resultOf(call);
  const auto [value, mayHaveThrown] = takeResult(env, input, result.isSlot());
  std::vector<Drop> drops;
  for (uint32_t local = 0; local < frame.locals; ++local) {
    drops.push_back({loadLocal(env, local), ir::RootCheck::ThroughReference});
  }
  drops.push_back({ownedBy(env, frame), ir::RootCheck::Direct});

  Activation* callee = std::exchange(env.activation, const_cast<Activation*>(&caller));
  const zend_op* own = std::exchange(env.op, &call);
  env.state.pop();
  if (result.isSlot()) env.setResult(value);
  env.release(drops, mayHaveThrown);
  env.suspend(callee->returns);
  env.activation = callee;
  env.op = own;
}

void releaseLocals(Env& env, bool& mayHaveThrown) {
  if (env.code().last_var > kReleasedInLineLimit) {
    env.call(helper::releaseLocals, {env.frame().address});
    mayHaveThrown = true;
    return;
  }
  for (uint32_t local = 0; local < env.frame().locals; ++local) {
    const Value value = loadLocal(env, local);
    mayHaveThrown |= value.mayHaveDestructor();
    env.releaseOne({value, ir::RootCheck::ThroughReference}, ExitKind::Stay);
    env.state.drop(0, zend::slotOffset(local));
  }
}

// The frame of __call keeps those of the call that it stands in for. A trait's method may become
// it.
bool mayKeepNamedArguments(const zend_op_array& code) {
  if ((code.fn_flags & ZEND_ACC_VARIADIC) != 0) return true;
  if (code.scope == nullptr || code.function_name == nullptr || code.num_args != 2) return false;
  return (code.scope->ce_flags & ZEND_ACC_TRAIT) != 0 ||
         (code.fn_flags & ZEND_ACC_TRAIT_CLONE) != 0 ||
         zend::view(code.function_name).starts_with("__");
}

void returnToCaller(Env& env, const Input& input, bool isUsed) {
  Builder& b = env.b;
  auto [value, mayHaveThrown] = takeResult(env, input, isUsed);
  if (env.code().last_var > kReleasedInLineLimit) env.state.flush(b);
  env.running().phase = StackEntry::Phase::Leaving;
  releaseLocals(env, mayHaveThrown);

  // Without extra arguments, only code that the frame has called can have set these flags.
  const bool isPlain = env.job.prologue && env.state.top.base == b.unit().framePointer() &&
                       !mayKeepNamedArguments(env.code()) && !env.frame().dynamicScope;
  if (!isPlain) {
    constexpr uint32_t kExtras =
        ZEND_CALL_HAS_SYMBOL_TABLE | ZEND_CALL_FREE_EXTRA_ARGS | ZEND_CALL_HAS_EXTRA_NAMED_PARAMS;
    Builder::Label done;
    const bool isUsual = env.function().mostArguments > env.code().num_args;
    b.orJump(b.compare(Cond::AnyBits, loadCallInfo(env), kExtras), done,
             isUsual ? 0.5 : ir::kAlmostNever);
    if (isUsual)
      b.orJump(b.isZero(env.call(helper::releaseQuietExtras, {env.frame().address})), done, 0.1);
    env.slowCall(helper::releaseExtraArguments, env.frame().address);
    b.jump(done);
    b.bind(done);
  }
  Instr* payload = wordOf(b, value);
  if (mayHaveThrown || !isPlain) {
    ir::Block* thrown = b.branch(b.isZero(env.hasException()), ir::kAlmostAlways);
    b.terminate(Op::Return, {payload, value.tag});
    b.setBlock(thrown);
    Instr* outcome =
        env.call(helper::finishReturnWithException, {env.frame().address, payload, value.tag});
    b.terminate(Op::Return, {b.constant(0), outcome});
  }
  b.terminate(Op::Return, {payload, value.tag});
}

}  // namespace

bool translateVerifyReturn(Env& env) {
  const Operand operand = zend::op1(*env.op);
  if (!operand.isSlot() || (env.code().fn_flags & ZEND_ACC_RETURN_REFERENCE) != 0) return false;
  const zend_type& declared = env.code().arg_info[-1].type;
  const std::optional<zend::Class> scope =
      ZEND_TYPE_IS_COMPLEX(declared) ? knownScope(env) : nullptr;
  const Input input = read(env, operand, env.profile->op1);
  // The engine unwraps a reference, unless it lets content of a declared plain type pass at once.
  const Type plain{static_cast<uint16_t>(ZEND_TYPE_PURE_MASK(declared) & MAY_BE_ANY)};
  if (input.outer.type.mayBe(types::Reference) &&
      (zend::kUnwrapsCheckedReturns || !input.value.type.is(plain)))
    return false;
  const Value value = requireDeclaredType(env, input.value, input.expected, declared, scope,
                                          env.profile->targetsOrNone());
  if (value.type.is(types::Double) && input.expected.is(types::Long))
    env.setSlot(operand.offset, value);
  return true;
}

bool translateReturn(Env& env) {
  // A script hands its variables back to the scope that it has run in.
  if (env.code().function_name == nullptr || env.profile->op1.content().mayBe(types::Undef))
    return false;
  letObserversEnd(env);
  if (!env.b.reachable()) return true;
  const Input input = read(env, zend::op1(*env.op), env.profile->op1);
  if (!env.b.reachable()) return true;
  if (env.activation->caller != nullptr) {
    returnInline(env, input);
    return true;
  }
  if (!input.outer.mayBeCounted()) {
    returnToCaller(env, input, true);
    return true;
  }
  // The order of destructors depends on whether the caller wants the result.
  Instr* isUsed = env.b.isNotZero(env.b.load(env.frame().address, field::kFrameReturnValue));
  const profile::OplineProfile& seen = *env.profile;
  if (seen.saw(profile::Saw::UsedResult) != seen.saw(profile::Saw::UnusedResult)) {
    env.require(seen.saw(profile::Saw::UsedResult) ? isUsed : env.b.isZero(isUsed),
                ExitReason::Type);
    returnToCaller(env, input, seen.saw(profile::Saw::UsedResult));
    return true;
  }
  Path unused = env.split(isUsed, 0.5);
  returnToCaller(env, input, true);
  env.resume(std::move(unused));
  returnToCaller(env, input, false);
  return true;
}

}  // namespace tusk::translate
