#include "translate/driver/control_flow.h"
#include "translate/families/arrays.h"
#include "translate/families/families.h"
#include "translate/families/strings.h"

namespace tusk::translate {
namespace {

Value keyOfBucket(Env& env, Instr* bucket) {
  Builder& b = env.b;
  Builder::Label done;
  Instr* string = b.load(bucket, field::kBucketKey);
  ir::Block* index = b.branch(b.isNotZero(string), 0.8);
  b.jump(done, {string, stringAt(env, string).tag});
  b.setBlock(index);
  b.jump(done, {b.load(bucket, field::kBucketIndex), b.constant(IS_LONG)});
  Instr* payload = b.bind(done);
  return {payload, b.reachable() ? done.block->params[1] : payload, types::Long | types::String};
}

void fetchFrom(Env& env, Instr* array, Instr* position, bool packed) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const Operand target = zend::op2(op);
  Instr* elements = b.load(array, field::kWalkedArrayData);
  Instr* element = b.indexed(elements, position, packed ? 4 : 5);
  const Input source =
      readMemory(env, element, field::kElement, env.profile->element, Undefined::Warns);
  Place place;
  if (target.isLocal())
    place = prepareAssignment(env, locate(env, target, env.profile->op2), env.profile->op2);

  env.state.setBare(env.activation->depth, op.op1.var + kExtraOffset, b.add(position, 1),
                    Width::Bits32);
  if (zend::resultOf(op).isSlot()) {
    const Value key = packed ? makeValue(b, types::Long, position) : keyOfBucket(env, element);
    retain(b, key);
    env.setResult(key);
  }
  const Value value = target.isLocal() ? source.value : source.outer;
  retain(b, value);
  if (!target.isLocal()) return env.setSlot(target.offset, value);
  overwrite(env, place, value);
  env.release({{place.value, ir::RootCheck::Direct}});
}

// The loop's temporary holds an object's iterator, and not an object whose properties are walked.
Value requireIterator(Env& env) {
  const Operand operand = zend::op1(*env.op);
  env.state.load(env.b, env.slot(operand));
  const Value object =
      env.requireType(Value{env.slot(operand).value}, types::Object, env.profile->op1.outer());
  Instr* walker =
      env.state.bare(env.b, env.activation->depth, operand.offset + kExtraOffset, Width::Bits32);
  env.require(env.b.compare(Cond::Eq, walker, -1, Width::Bits32));
  return object;
}

// The iterator's code may have got at the variable, of which all knowledge is then void.
void assignIfExposed(Env& env, Operand variable, Instr* element) {
  Builder& b = env.b;
  Instr* info = b.load(env.frame().address, field::kFrameInfo);
  Path unexposed =
      env.split(b.compare(Cond::AnyBits, info, ZEND_CALL_HAS_SYMBOL_TABLE), ir::kAlmostNever, true);
  env.call(helper::assignFetched, {b.add(env.frame().address, variable.offset), element});
  env.checkException();
  b.terminate(Op::Exit, {}, env.stateAt(*zend::nextOf(*env.op), ExitKind::Resume));
  env.resume(std::move(unexposed));
  env.state.mayBeExposed = false;
}

bool fetchFromIterator(Env& env) {
  Builder& b = env.b;
  const Operand target = zend::op2(*env.op);
  const Operand key = zend::resultOf(*env.op);
  // The variable is checked before the iterator runs, which must not be able to change it.
  if (!target.isLocal() || env.frame().dynamicScope || env.profile->op2.reference()) return false;
  Instr* iterator = requireIterator(env).payload;
  const Place place =
      prepareAssignment(env, locate(env, target, env.profile->op2), env.profile->op2);
  if (place.base != nullptr) return false;
  Instr* element =
      env.call(helper::advanceIterator,
               {iterator, key.isSlot() ? b.add(env.frame().address, key.offset) : b.constant(0),
                b.constant(env.job.options.directCallbacks)});
  if (key.isSlot()) env.state.drop(env.activation->depth, key.offset);
  Path fetched = env.split(b.isZero(element), jumpProbability(env));
  env.checkException();
  goTo(env, *zend::jumpTargetOf(*env.op));
  env.resume(std::move(fetched));
  if (!b.reachable()) return true;
  assignIfExposed(env, target, element);
  const Value value = placeAt(env, element, field::kAnywhere, types::Plain | types::Undef).value;
  retain(b, value);
  overwrite(env, place, value);
  env.release({{place.value, ir::RootCheck::Direct}});
  return true;
}

}  // namespace

bool translateForeachReset(Env& env) {
  if (!expectedOf(env, zend::op1(*env.op), env.profile->op1).mayBe(types::Array)) return false;
  Value array = take(env, readAs(env, zend::op1(*env.op), env.profile->op1, types::Array));
  if (!array.payload->isConst()) array.payload = env.b.emit(Op::Rename, {array.payload});
  env.setResult(array);
  env.state.setBare(env.activation->depth, env.op->result.var + kExtraOffset, env.b.constant(0),
                    Width::Bits32);
  return true;
}

bool translateForeachFetch(Env& env) {
  Builder& b = env.b;
  const Operand iterator = zend::op1(*env.op);
  const Seen kinds = env.profile->op1;
  if (expectedOf(env, iterator, kinds).is(types::Object)) return fetchFromIterator(env);
  if (!expectedOf(env, iterator, kinds).mayBe(types::Array)) return false;
  Instr* array = readAs(env, iterator, kinds, types::Array).value.payload;
  Instr* position =
      env.state.bare(b, env.activation->depth, iterator.offset + kExtraOffset, Width::Bits32);
  Instr* used = b.load(array, field::kWalkedArrayUsed);
  jumpIf(env, b.compare(Cond::AboveEq, position, used, Width::Bits32), true);
  if (!b.reachable()) return true;

  Instr* packed = b.compare(Cond::AnyBits, b.load(array, field::kWalkedArrayFlags),
                            HASH_FLAG_PACKED, Width::Bits8);
  if (!kinds.packedArray() || !kinds.hashArray()) {
    env.require(kinds.hashArray() ? b.isZero(packed) : packed, ExitReason::Type);
    fetchFrom(env, array, position, !kinds.hashArray());
    return true;
  }
  Path hash = env.split(packed, 0.5);
  fetchFrom(env, array, position, true);
  goToNext(env);
  env.resume(std::move(hash));
  fetchFrom(env, array, position, false);
  return true;
}

bool translateForeachFetchByReference(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const Operand loop = zend::op1(op);
  const Operand variable = zend::op2(op);
  const Seen kinds = env.profile->op1;
  // The engine releases the variable's old value before it sets the new one.
  if (!variable.isLocal() || env.frame().dynamicScope || kinds.content() != types::Array ||
      kinds.packedArray() == kinds.hashArray())
    return false;
  env.state.load(b, env.slot(loop));
  const Value holder =
      env.requireType(Value{env.slot(loop).value}, types::Reference, types::Reference);
  const Value content = placeAt(env, holder.payload, field::kReferenceContent, types::Plain).value;
  Instr* array = env.requireType(content, types::Array, types::Array).payload;
  Instr* number =
      env.state.bare(b, env.activation->depth, loop.offset + kExtraOffset, Width::Bits32);
  Instr* walker = b.emit(
      Op::Add, {b.load(field::kWalkers), b.emit(Op::Mul, number, sizeof(HashTableIterator))});
  // Else the loop's body has replaced the array or shared it.
  env.require(b.compare(Cond::Eq, b.load(walker, field::kWalkerArray), array));
  env.require(b.compare(Cond::Eq, b.load(array, field::kCount), 1, Width::Bits32));
  Instr* position = b.load(walker, field::kWalkerPosition);
  jumpIf(env, b.compare(Cond::AboveEq, position, b.load(array, field::kArrayUsed), Width::Bits32),
         true);
  if (!b.reachable()) return true;
  const bool packed = kinds.packedArray();
  env.require(packed ? isPacked(env, array) : b.isZero(isPacked(env, array)), ExitReason::Type);
  Instr* element = b.indexed(b.load(array, field::kArrayData), position, packed ? 4 : 5);
  const Value reference = referTo(env, placeAt(env, element, field::kElement));
  b.store(walker, field::kWalkerPosition, b.add(position, 1));
  if (zend::resultOf(op).isSlot()) {
    const Value key = packed ? makeValue(b, types::Long, position) : keyOfBucket(env, element);
    retain(b, key);
    env.setResult(key);
  }
  const Place place = locate(env, variable, env.profile->op2);
  overwrite(env, place, reference);
  env.release({{place.value, ir::RootCheck::ThroughReference}});
  return true;
}

bool translateForeachFree(Env& env) {
  const Operand iterator = zend::op1(*env.op);
  const Type known = env.slot(iterator).value.type;
  if (!known.is(types::Array) && env.profile->op1.outer() == types::Object) {
    const Value object = requireIterator(env);
    env.consume(iterator);
    env.release({{object}});
    return true;
  }
  if (!known.is(types::Array) && !env.profile->op1.outer().is(types::Array)) return false;
  env.state.load(env.b, env.slot(iterator));
  const Value array = env.requireType(Value{env.slot(iterator).value}, types::Array, types::Array);
  env.consume(iterator);
  env.release({{array}});
  return true;
}

}  // namespace tusk::translate
