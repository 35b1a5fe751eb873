#include "translate/families/families.h"
#include "translate/state/operands.h"

namespace tusk::translate {

// The interpreter may be the one to resume the generator, and to make the calls that it has begun.
void prepareToSuspend(Env& env) {
  env.state.flush(env.b);
  if (env.state.stack.size() > 1) env.call(helper::completePendingCalls, {env.frame().address});
}

bool translateYield(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  if ((env.code().fn_flags & ZEND_ACC_RETURN_REFERENCE) != 0) return false;
  Instr* generator = b.load(env.frame().address, field::kFrameReturnValue);
  env.exitUnless(b.compare(Cond::NoBits, b.load(generator, field::kGeneratorFlags),
                           ZEND_GENERATOR_FORCED_CLOSE),
                 ExitReason::Planned);
  const Value null = makeValue(b, types::Null);
  const Input value = op.op1_type == IS_UNUSED ? Input{{IS_UNUSED, 0, nullptr}, null, null, {}}
                                               : read(env, zend::op1(op), env.profile->op1);
  const Input key = op.op2_type == IS_UNUSED ? Input{} : read(env, zend::op2(op), env.profile->op2);
  const Place oldValue = placeAt(env, generator, field::kGeneratorValue);
  const Place oldKey = placeAt(env, generator, field::kGeneratorKey);
  // The engine releases these before it reads the operands, which a destructor may be able to
  // change.
  const auto requireHarmless = [&](const Place& old) {
    Builder::Label done;
    b.orJump(hasType(b, old.value, types::Container), done, 0.2);
    b.orJump(b.compare(Cond::AnyBits, old.value.tag, ir::kCountedTagBit), done, ir::kLikely);
    env.exitUnless(
        b.compare(Cond::Above, b.load(old.value.payload, field::kCount), 2, Width::Bits32),
        ExitReason::Planned);
    b.jump(done);
    b.bind(done);
  };
  const auto releaseOld = [&] {
    env.releaseOne({oldValue.value, ir::RootCheck::ThroughReference}, ExitKind::Stay);
    env.releaseOne({oldKey.value, ir::RootCheck::ThroughReference}, ExitKind::Stay);
  };
  const bool releasesFirst = !env.frame().dynamicScope &&
                             !value.outer.type.mayBe(types::Reference) &&
                             !key.outer.type.mayBe(types::Reference);
  if (releasesFirst) {
    releaseOld();
  } else {
    requireHarmless(oldValue);
    requireHarmless(oldKey);
  }

  storeValue(b, generator, oldValue.zval, take(env, value));
  Instr* largest = b.load(generator, field::kGeneratorLargestKey);
  const Value newKey =
      key.operand.isUnused() ? makeValue(b, types::Long, b.add(largest, 1)) : take(env, key);
  storeValue(b, generator, oldKey.zval, newKey);
  if (newKey.type.mayBe(types::Long)) {
    Instr* grows = key.operand.isUnused()
                       ? b.constant(1)
                       : b.emit(Op::And, {hasType(b, newKey, types::Long),
                                          b.compare(Cond::Gt, newKey.payload, largest)});
    b.store(generator, field::kGeneratorLargestKey,
            b.emit(Op::Select, {grows, newKey.payload, largest}));
  }
  const bool receives = zend::resultOf(op).isSlot();
  b.store(generator, field::kGeneratorSendTarget,
          receives ? b.add(env.frame().address, op.result.var) : b.constant(0));
  env.setResult(null);
  if (!releasesFirst) releaseOld();
  env.running().opline = &op + 1 - zend::kResumeDistance;
  prepareToSuspend(env);
  static_assert(runtime::kHasYielded == 1);
  Instr* isPlain = env.state.stack.size() == 1 ? b.isZero(env.hasException()) : b.constant(0);
  b.terminate(Op::Return, {isPlain, b.constant(runtime::kTagHalt)});
  return true;
}

}  // namespace tusk::translate
