#include "translate/operands.h"
#include "translate/oplines.h"

namespace tusk::translate {

bool translateYield(Env& env) {
  ir::Builder& b = env.b;
  const zend_op& op = *env.op;
  if ((env.code().fn_flags & ZEND_ACC_RETURN_REFERENCE) != 0) return false;
  Instr* generator =
      b.load(env.frame().address, offsetof(zend_execute_data, return_value), alias::Frame);
  const auto loadField = [&](int offset, Width width) {
    return b.load(generator, offset, alias::Other, width);
  };
  env.exitUnless(b.compare(Cond::NoBits, loadField(offsetof(zend_generator, flags), Width::Bits8),
                           ZEND_GENERATOR_FORCED_CLOSE),
                 ExitReason::Planned);
  const Value null = makeValue(b, types::Null);
  const Input value = op.op1_type == IS_UNUSED ? Input{{IS_UNUSED, 0, nullptr}, null, null, {}}
                                               : read(env, zend::op1(op), env.profile->op1);
  const Input key = op.op2_type == IS_UNUSED ? Input{} : read(env, zend::op2(op), env.profile->op2);
  const Place oldValue = placeAt(env, generator, offsetof(zend_generator, value), alias::Other);
  const Place oldKey = placeAt(env, generator, offsetof(zend_generator, key), alias::Other);
  // The engine releases these before it reads the operands, which a destructor may be able to
  // change.
  const auto requireHarmless = [&](const Place& old) {
    ir::Builder::Label done;
    b.orJump(hasType(b, old.value, types::Container), done, 0.2);
    b.orJump(b.compare(Cond::AnyBits, old.value.tag, ir::kCountedTagBit), done, ir::kLikely);
    env.exitUnless(
        b.compare(Cond::Above, b.load(old.value.payload, 0, alias::Refcount, Width::Bits32), 2,
                  Width::Bits32),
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

  storeValue(b, generator, oldValue.offset, alias::Other, take(env, value));
  constexpr int kLargestKey = offsetof(zend_generator, largest_used_integer_key);
  Instr* largest = loadField(kLargestKey, Width::Bits64);
  const Value newKey =
      key.operand.isUnused() ? makeValue(b, types::Long, b.add(largest, 1)) : take(env, key);
  storeValue(b, generator, oldKey.offset, alias::Other, newKey);
  if (newKey.type.mayBe(types::Long)) {
    Instr* grows = key.operand.isUnused()
                       ? b.constant(1)
                       : b.emit(Op::And, {hasType(b, newKey, types::Long),
                                          b.compare(Cond::Gt, newKey.payload, largest)});
    b.store(generator, kLargestKey, alias::Other,
            b.emit(Op::Select, {grows, newKey.payload, largest}));
  }
  const bool receives = zend::resultOf(op).isSlot();
  b.store(generator, offsetof(zend_generator, send_target), alias::Other,
          receives ? b.add(env.frame().address, op.result.var) : b.constant(0));
  env.setResult(null);
  if (!releasesFirst) releaseOld();
  env.running().opline = &op + 1 - zend::kResumeDistance;
  env.state.flush(b);
  b.terminate(Op::Return, {b.constant(0), b.constant(runtime::kTagHalt)});
  return true;
}

}  // namespace tusk::translate
