#include "translate/driver/control_flow.h"
#include "translate/families/families.h"
#include "translate/families/numbers.h"
#include "translate/families/strings.h"
#include "translate/families/truth.h"
#include "translate/families/updates.h"
#include "translate/state/frames.h"
#include "translate/state/lookups.h"

namespace tusk::translate {
namespace {

void appendInPlace(Env& env, const Update& update, Place place, Type expected,
                   const std::function<std::vector<Drop>()>& finish) {
  const Input suffix = readForString(env, update.operand, update.seen);
  place = requireType(env, place, types::String, expected);
  const Piece piece = borrowAsString(env, suffix);
  const Value joined = appendString(env, place.value, piece.value);
  std::vector<Drop> drops = finish();
  overwrite(env, place, joined);
  if (zend::resultOf(*env.op).isSlot()) retain(env.b, joined);
  env.setResult(joined);
  drops.insert(drops.begin(), piece.drop);
  env.release(drops);
}

// Gives a local that is about to be bound, and that holds nothing worth a destructor.
Place locateUnbound(Env& env) {
  const Place place = locate(env, zend::op1(*env.op), env.profile->op1);
  return requireType(env, place, types::Uncounted, env.profile->op1.outer());
}

}  // namespace

Update updateOf(const Env& env) {
  const zend_op& op = *env.op;
  if (op.opcode == ZEND_ASSIGN_OP) {
    return {static_cast<uint8_t>(op.extended_value), zend::op2(op), env.profile->op2};
  }
  if (zend::hasOpData(op)) {
    return {static_cast<uint8_t>(op.extended_value), zend::opData(op), env.profile->data};
  }
  // Each family has its four steps in the same order: ++x, --x, x++, x--.
  const int first = op.opcode <= ZEND_POST_DEC               ? ZEND_PRE_INC
                    : op.opcode <= ZEND_POST_DEC_STATIC_PROP ? ZEND_PRE_INC_STATIC_PROP
                                                             : ZEND_PRE_INC_OBJ;
  const int step = op.opcode - first;
  return {static_cast<uint8_t>(step % 2 == 0 ? ZEND_ADD : ZEND_SUB),
          {IS_UNUSED, 0, nullptr},
          {},
          step >= 2};
}

bool canUpdate(Env& env, const Update& update, Type variable) {
  const Type operand =
      update.operand.isUnused() ? types::Long : expectedOf(env, update.operand, update.seen);
  if (update.opcode == ZEND_CONCAT) return variable.mayBe(types::String) && canBeString(operand);
  return canCompute(update.opcode, variable, operand);
}

void applyUpdate(Env& env, const Update& update, const Place& place, Type expected, Type allowed,
                 const std::function<std::vector<Drop>()>& finish) {
  if (update.opcode == ZEND_CONCAT) return appendInPlace(env, update, place, expected, finish);
  const Value one = makeValue(env.b, types::Long, env.b.constant(1));
  const Input step = update.operand.isUnused() ? Input{update.operand, one, one, types::Long}
                                               : read(env, update.operand, update.seen);
  const Type kinds = expected.mayBe(types::Number) ? expected & types::Number : types::Long;
  forEachKind(env, place.value, kinds, expected, [&](const Value& old) {
    computeBinary(env, update.opcode, {{IS_UNUSED, 0, nullptr}, old, old, old.type}, step,
                  [&](const Value& result) {
                    if (!result.type.is(allowed)) return env.require(env.b.constant(0));
                    const Drop stepDrop = discardScalar(env, step);
                    std::vector<Drop> drops = finish();
                    overwrite(env, {place.base, place.zval, old}, result);
                    env.setResult(update.yieldsOldValue ? old : result);
                    drops.insert(drops.begin(), stepDrop);
                    env.release(drops);
                  });
  });
}

bool translateAssign(Env& env) {
  const Operand target = zend::op1(*env.op);
  const Input source = read(env, zend::op2(*env.op), env.profile->op2);
  const Place place =
      prepareAssignment(env, locate(env, target, env.profile->op1), env.profile->op1);
  if (resultDependsOnDestructor(env, place)) return false;
  const Value value = take(env, source);
  env.consume(target);
  finishAssignment(env, place, value);
  return true;
}

bool translateUpdate(Env& env) {
  const Operand target = zend::op1(*env.op);
  const Seen seen = env.profile->op1;
  const Update update = updateOf(env);
  if (!canUpdate(env, update, expectedOf(env, target, seen))) return false;
  const Place place = dereference(env, locate(env, target, seen), seen);
  applyUpdate(env, update, place, expectedOf(place.value.type, seen), types::Plain, [&] {
    env.consume(target);
    return std::vector<Drop>{};
  });
  return true;
}

bool translateCopy(Env& env) {
  const Input input = read(env, zend::op1(*env.op), env.profile->op1);
  if (env.op->opcode == ZEND_QM_ASSIGN) env.setResult(take(env, input));
  if (env.op->opcode == ZEND_COPY_TMP) {
    retain(env.b, input.value);
    env.setResult(input.value);
  }
  return true;
}

bool translateFree(Env& env) {
  const Operand operand = zend::op1(*env.op);
  env.state.load(env.b, env.slot(operand));
  const Value value = env.slot(operand).value;
  env.consume(operand);
  env.release({{value}});
  return true;
}

bool translateUnsetLocal(Env& env) {
  const Place place = locate(env, zend::op1(*env.op), env.profile->op1);
  overwrite(env, place, makeValue(env.b, types::Undef));
  env.release({{place.value, ir::RootCheck::ThroughReference}});
  return true;
}

bool translateIssetLocal(Env& env) {
  finishTest(
      env, isSetOrEmpty(env, read(env, zend::op1(*env.op), env.profile->op1, Undefined::Allowed)));
  return true;
}

bool translateAssignReference(Env& env) {
  const Operand target = zend::op1(*env.op);
  const Operand source = zend::op2(*env.op);
  const bool isVariable = source.isLocal() || env.profile->op2.indirect();
  if (!target.isLocal() || !isVariable || source.offset == target.offset ||
      zend::resultOf(*env.op).isSlot() || env.op->extended_value == ZEND_RETURNS_FUNCTION) {
    return false;
  }
  const Value reference = referTo(env, locate(env, source, env.profile->op2));
  env.consume(source);
  const Place place = locate(env, target, env.profile->op1);
  overwrite(env, place, reference);
  env.release({{place.value, ir::RootCheck::ThroughReference}});
  return true;
}

bool translateBindGlobal(Env& env) {
  if (env.frame().dynamicScope) return false;
  const Place place = locateUnbound(env);
  const zend_string* name = Z_STR_P(zend::op2(*env.op).literal);
  const GlobalField hint = wordFor(env, keyFor(helper::referToGlobal).named(name));
  Instr* reference = env.call(helper::referToGlobal, {env.b.pointer(name), env.b.addressOf(hint)});
  overwrite(env, place, makeValue(env.b, types::Reference, reference));
  return true;
}

bool translateBindStatic(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const bool jumps = op.opcode == ZEND_BIND_INIT_STATIC_OR_JMP;
  if (!jumps && op.op2_type != IS_UNUSED) return false;
  const Place place = locateUnbound(env);
  // A closure has its variables from the start, and keeps their address in itself.
  const bool isClosure = (env.code().fn_flags & ZEND_ACC_CLOSURE) != 0;
  Instr* variables = isClosure ? b.load(loadFunc(env), field::kClosureVariables)
                               : env.call(helper::staticVariablesOf, {loadFunc(env)});
  Instr* buckets = b.load(variables, field::kVariableBuckets);
  const ZvalField variable = field::kStaticVariable.plus(
      op.extended_value & ~(ZEND_BIND_REF | ZEND_BIND_IMPLICIT | ZEND_BIND_EXPLICIT));
  Value value = loadTag(b, buckets, variable, types::Any);
  if (jumps || (op.extended_value & ZEND_BIND_REF) != 0) {
    // The first run in each request makes the reference.
    isClosure ? env.require(hasType(b, value, types::Reference))
              : env.requireUsually(hasType(b, value, types::Reference));
    value = narrow(b, value, types::Reference);
  } else {
    env.require(hasType(b, value, types::Stored - types::Reference));
    value = narrow(b, value, types::Stored - types::Reference);
  }
  value = loadPayload(b, value, buckets, variable);
  retain(b, value, Anchor::Held);
  overwrite(env, place, value);
  if (jumps) goTo(env, *zend::jumpTargetOf(op));
  return true;
}

}  // namespace tusk::translate
