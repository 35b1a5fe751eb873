#include <algorithm>

#include "translate/driver/control_flow.h"
#include "translate/families/arrays.h"
#include "translate/families/families.h"
#include "translate/families/updates.h"

namespace tusk::translate {
namespace {

using Label = Builder::Label;

// Returns the array in the first operand, which nothing else holds. If a later guard fails, the
// interpreter finds that done which it would have done first itself.
Instr* writableArray(Env& env) {
  Builder& b = env.b;
  const Seen seen = env.profile->op1;
  Place place =
      dereference(env, locate(env, zend::op1(*env.op), seen), seen,
                  seen.content().is(types::Array) ? Constraints::Ignore : Constraints::Refuse);
  const uint8_t opcode = env.op->opcode;
  const bool creates = opcode == ZEND_ASSIGN_DIM || opcode == ZEND_FETCH_DIM_W;
  const Type expected = expectedOf(place.value.type, seen);
  const bool mayCreate = creates && !seen.content().is(types::Array);
  const Type nothing = mayCreate ? expected & (types::Null | types::Undef) : Type{};
  place = requireType(env, place, types::Array | nothing, expected);

  const auto replace = [&](Instr* array) {
    // A local that is only in registers stays there.
    const Slot* slot =
        place.base == nullptr ? env.state.find(env.activation->depth, place.zval.offset) : nullptr;
    if (slot != nullptr && slot->isDirty()) return array;
    storeValue(b, place.base == nullptr ? env.frame().address : place.base, place.zval,
               makeFreshArray(b, array));
    return array;
  };
  Label done;
  ir::Block* isArray = b.branch(hasType(b, place.value, nothing), 0.2);
  if (b.reachable()) b.jump(done, {replace(env.call(helper::newEmptyArray, {}))});
  b.setBlock(isArray);
  // An immutable array's count is 2.
  Instr* count = b.load(place.value.payload, field::kCount);
  ir::Block* shared = b.branch(b.compare(Cond::Eq, count, 1, Width::Bits32), ir::kAlmostAlways);
  b.jump(done, {place.value.payload});
  b.setBlock(shared);
  b.jump(done, {replace(env.call(helper::separateArray, {place.value.payload}))});
  Instr* array = b.bind(done);
  if (place.base == nullptr) {
    Slot& slot = env.state.slot(env.activation->depth, place.zval.offset, types::Stored);
    slot.value = makeFreshArray(b, array);
    if (slot.isDirty()) slot.payloadDirty = slot.tagDirty = true;
  } else if (place.zval.mayBeVisibleLocal()) {
    env.state.forgetVisibleLocals();
  }
  return array;
}

// What the profile has seen of an element that is added, as null, if it is missing.
Seen seenAfterAdding(const Env& env) {
  Seen seen = env.profile->element;
  if (seen.isEmpty() || seen.content().mayBe(types::Undef)) seen.add(types::Null);
  return seen;
}

Place elementForWrite(Env& env, Instr* array, const Value& key, bool mustExist) {
  const Seen seen = env.profile->element;
  const bool wasThere =
      !seen.isEmpty() && !seen.content().mayBe(types::Undef) && env.profile->misses == 0;
  if (!wasThere && !mustExist) {
    return placeAt(env, lookUpElement(env, array, key), field::kElement,
                   types::Stored - types::Undef);
  }
  Instr* element = findElement(env, array, env.profile->op1, key, Missing::Unexpected);
  const Place place = placeAt(env, element, field::kElement);
  const Type outer = seen.outer() - types::Undef;
  const bool narrow = outer.isSingle() || (outer.is(types::Uncounted) && !outer.isEmpty());
  return requireType(env, place, narrow ? outer : types::Stored - types::Undef, seen.outer());
}

bool canWriteElement(Env& env) {
  const zend_op& op = *env.op;
  const Type containers = expectedOf(env, zend::op1(op), env.profile->op1);
  return containers.mayBe(types::Array | types::Null | types::Undef) && op.op1_type != IS_UNUSED &&
         (op.op1_type == IS_CV || env.profile->op1.indirect() || env.profile->op1.isEmpty()) &&
         (op.op2_type == IS_UNUSED || canBeKey(expectedOf(env, zend::op2(op), env.profile->op2)));
}

}  // namespace

Instr* appendElement(Env& env, Instr* array) {
  Builder& b = env.b;
  Label done;
  Label slow;
  b.orJump(env.unlessStressed(isPacked(env, array)), slow);
  Instr* used = env.b.load(array, field::kArrayUsed);
  b.orJump(b.compare(Cond::Below, used, env.b.load(array, field::kArrayCapacity), Width::Bits32),
           slow);
  b.orJump(b.compare(Cond::Eq, used, env.b.load(array, field::kArrayNextIndex)), slow);
  Instr* element = b.indexed(env.b.load(array, field::kArrayData), used, 4);
  Instr* count = b.add(env.b.load(array, field::kArrayCount), 1);
  setCounts(env, array, b.add(used, 1), count);
  b.jump(done, {element});
  b.bind(slow);
  Instr* added = env.call(helper::appendElement, {array});
  // Not require(), which a stress test may fail although the element has been added.
  env.exitUnless(b.isNotZero(added), ExitReason::Planned);
  b.jump(done, {added});
  return b.bind(done);
}

Instr* lookUpElement(Env& env, Instr* array, const Value& key) {
  Builder& b = env.b;
  if (isName(key.constantString())) {
    return env.call(helper::lookUpName, {array, key.payload});
  }
  Label done;
  ir::Block* index = b.branch(hasType(b, key, types::String), 0.5);
  b.jump(done, {env.call(helper::lookUpKey, {array, key.payload})});
  b.setBlock(index);
  b.jump(done, {env.call(helper::lookUpIndex, {array, key.payload})});
  return b.bind(done);
}

Input readKeyIfAny(Env& env) {
  return env.op->op2_type == IS_UNUSED ? Input{}
                                       : readKey(env, zend::op2(*env.op), env.profile->op2);
}

void setCounts(Env& env, Instr* array, Instr* used, Instr* elements) {
  env.b.store(array, field::kArrayUsed, used);
  env.b.store(array, field::kArrayCount, elements);
  env.b.store(array, field::kArrayNextIndex, used);
}

bool translateFetchElementForWrite(Env& env) {
  const bool mustExist = env.op->opcode == ZEND_FETCH_DIM_RW;
  if (!canWriteElement(env) || (mustExist && env.op->op2_type == IS_UNUSED)) return false;
  const Input key = readKeyIfAny(env);
  Instr* array = writableArray(env);
  Instr* element = nullptr;
  if (key.operand.isUnused()) {
    element = appendElement(env, array);
    storeValue(env.b, element, field::kElement, makeValue(env.b, types::Null));
  } else {
    element = elementForWrite(env, array, key.value, mustExist).base;
  }
  Value pointer = makeValue(env.b, types::Indirect, element);
  pointer.target = field::kElement;
  env.consume(zend::op1(*env.op));
  finishWith(env, pointer, {discard(env, key)});
  return true;
}

bool translateAssignElement(Env& env) {
  const zend_op& op = *env.op;
  if (env.profile->op1.content() == types::String) return translateAssignCharacter(env);
  const bool assignsItself =
      op.op1_type == IS_CV && (&op)[1].op1_type == IS_CV && op.op1.var == (&op)[1].op1.var;
  if (!canWriteElement(env) || assignsItself) return false;
  const Input key = readKeyIfAny(env);
  Input source = read(env, zend::opData(op), env.profile->data);
  // The source may be the container under another name, and is read after that is made writable.
  const bool mayBeGlobal = source.operand.isLocal() && op.op1_type == IS_VAR &&
                           env.frame().dynamicScope &&
                           env.slot(zend::op1(op)).value.target.mayBeVisibleLocal();
  const Type replaced =
      env.profile->op1.content().is(types::Array) ? types::Array : types::Array | types::Null;
  if ((source.outer.type.mayBe(types::Reference) || mayBeGlobal) &&
      source.value.type.mayBe(replaced)) {
    return false;
  }
  Instr* array = writableArray(env);
  Place place;
  if (key.operand.isUnused()) {
    place = {appendElement(env, array),
             field::kElement,
             {env.b.constant(0), env.b.constant(0), types::Uncounted}};
  } else {
    place =
        prepareAssignment(env, elementForWrite(env, array, key.value, false), seenAfterAdding(env));
    if (resultDependsOnDestructor(env, place)) return false;
  }
  const Value value = take(env, source);
  env.consume(zend::op1(op));
  finishAssignment(env, place, value, {discard(env, key)});
  return true;
}

bool translateUpdateElement(Env& env) {
  const Update update = updateOf(env);
  const Seen seen = env.profile->element;
  if (!canWriteElement(env) || env.op->op2_type == IS_UNUSED ||
      !canUpdate(env, update, seen.content())) {
    return false;
  }
  const Input key = readKeyIfAny(env);
  const Place place =
      dereference(env, elementForWrite(env, writableArray(env), key.value, true), seen);
  applyUpdate(env, update, place, expectedOf(place.value.type, seen), types::Plain, [&] {
    env.consume(zend::op1(*env.op));
    return std::vector{discard(env, key)};
  });
  return true;
}

bool translateUnsetElement(Env& env) {
  Builder& b = env.b;
  if (!canWriteElement(env) ||
      !expectedOf(env, zend::op1(*env.op), env.profile->op1).mayBe(types::Array)) {
    return false;
  }
  const Input key = readKeyIfAny(env);
  Instr* array = writableArray(env);
  Instr* element = findElement(env, array, env.profile->op1, key.value, Missing::Expected);
  const Place place = placeAt(env, element, field::kElement);
  env.consume(zend::op1(*env.op));
  const Drop keyDrop = discard(env, key);
  Label done;
  ir::Block* missing = b.branch(hasType(b, place.value, types::Stored - types::Undef), 0.7);
  env.call(helper::removeElement, {array, element});
  b.jump(done);
  b.setBlock(missing);
  b.jump(done);
  b.bind(done);
  env.release({{place.value, ir::RootCheck::ThroughReference}, keyDrop});
  return true;
}

}  // namespace tusk::translate
