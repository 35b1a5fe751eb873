// Elements of an SplFixedArray itself. A subclass may have its own accessors.

#include "translate/driver/control_flow.h"
#include "translate/families/families.h"
#include "translate/families/truth.h"
#include "translate/state/lookups.h"
#include "translate/state/operands.h"

namespace tusk::translate {
namespace {

// The element, which a guard finds to exist.
Instr* findFixedElement(Env& env, const Value& object, const Value& index) {
  Builder& b = env.b;
  env.require(b.compare(Cond::Eq, classOf(env, object), b.pointer(spl_ce_SplFixedArray)));
  Instr* offset = b.load(b.load(object.payload, field::kObjectHandlers), field::kObjectOffset);
  Instr* array = b.emit(Op::Sub, {object.payload, offset});
  env.require(b.compare(Cond::Below, index.payload, b.load(array, field::kFixedArraySize)));
  return b.indexed(b.load(array, field::kFixedArrayData), index.payload, 4);
}

bool assignFixedElement(Env& env) {
  const zend_op& op = *env.op;
  const profile::OplineSnapshot& seen = *env.profile;
  // The engine holds the array and the value while an old one's destructor runs.
  constexpr Type kHarmless = (types::Uncounted | types::String) - types::Undef;
  if (zend::resultOf(op).isSlot() || (op.op1_type != IS_CV && !seen.op1.indirect()) ||
      !seen.element.outer().is(kHarmless))
    return false;
  const Input index = readAs(env, zend::op2(op), seen.op2, types::Long);
  const Input source = read(env, zend::opData(op), seen.data);
  const Place container =
      dereference(env, locate(env, zend::op1(op), seen.op1), seen.op1, Constraints::Ignore);
  const Value object = requireType(env, container, types::Object, seen.op1.content()).value;
  Instr* element = findFixedElement(env, object, index.value);
  // Until 8.3, a write must mark this table as out of date.
  env.require(env.b.isZero(env.b.load(object.payload, field::kObjectProperties)));
  const Place place =
      requireType(env, placeAt(env, element, field::kFixedArrayElement), kHarmless, kHarmless);
  const Value value = take(env, source);
  env.consume(zend::op1(op));
  finishAssignment(env, place, value, {discard(env, index)});
  return true;
}

}  // namespace

bool meetsOnlyFixedArrays(const Env& env) {
  const profile::OplineSnapshot& seen = *env.profile;
  return seen.saw(profile::Saw::FixedArray) && !seen.saw(profile::Saw::Undeclared) &&
         seen.op1.content() == types::Object && env.op->op2_type != IS_UNUSED &&
         // The object gets such a literal as the string that it was.
         (env.op->op2_type != IS_CONST ||
          Z_EXTRA_P(zend::op2(*env.op).literal) != ZEND_EXTRA_VALUE);
}

bool translateFixedArrayAccess(Env& env) {
  const zend_op& op = *env.op;
  if (op.opcode == ZEND_ASSIGN_DIM) return assignFixedElement(env);
  const bool tests = op.opcode == ZEND_ISSET_ISEMPTY_DIM_OBJ;
  if (!tests && op.opcode != ZEND_FETCH_DIM_R && op.opcode != ZEND_FETCH_DIM_IS) return false;
  const Input object = readAs(env, zend::op1(op), env.profile->op1, types::Object);
  const Input index = readAs(env, zend::op2(op), env.profile->op2, types::Long);
  Seen seen = env.profile->element;
  if (tests && (op.extended_value & ZEND_ISEMPTY) == 0) seen.add(types::Plain);
  const Input element = readMemory(env, findFixedElement(env, object.value, index.value),
                                   field::kFixedArrayElement, seen, Undefined::Warns);
  if (tests) {
    Instr* answer = isSetOrEmpty(env, element);
    finishTest(env, answer, {discard(env, index), discard(env, object)});
  } else {
    retain(env.b, element.value);
    finishWith(env, element.value, {discard(env, index), discard(env, object)});
  }
  return true;
}

}  // namespace tusk::translate
