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

void fetchKey(Env& env, Instr* element, Instr* position, bool packed) {
  if (!zend::resultOf(*env.op).isSlot()) return;
  const Value key = packed ? makeValue(env.b, types::Long, position) : keyOfBucket(env, element);
  retain(env.b, key);
  env.setResult(key);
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
  fetchKey(env, element, position, packed);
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

// Resumes a generator's code. Goes on where the iterator needs another way.
void stepGenerator(Env& env, Instr* iterator, Instr* keyAddress, Builder::Label& stepped) {
  Builder& b = env.b;
  Builder::Label other;
  Instr* code = env.call(helper::startGeneratorStep, {iterator});
  Instr* frame = b.emit(Op::Second, {code});
  b.orJump(b.isNotZero(code), other, 0.7);
  Instr* call = b.emit(Op::CallPhp, {code, frame});
  Instr* tag = b.emit(Op::Second, {call});
  ir::Block* unusual = b.branch(b.isNotZero(call), ir::kAlmostAlways);
  Instr* generator = b.load(iterator, field::kIteratedObject);
  b.store(generator, field::kGeneratorFlags,
          b.emit(Op::And, b.load(generator, field::kGeneratorFlags),
                 ~ZEND_GENERATOR_CURRENTLY_RUNNING));
  b.store(field::kCurrentFrame, env.frame().address);
  if (!keyAddress->isConst(0)) {
    const Value key = placeAt(env, generator, field::kGeneratorKey, types::Plain).value;
    retain(b, key);
    storeValue(b, env.frame().address, field::kTemporary.plus(env.op->result.var), key);
  }
  b.jump(stepped, {b.add(generator, field::kGeneratorValue.offset)});
  b.setBlock(unusual);
  b.jump(stepped,
         {env.call(helper::finishGeneratorStep, {iterator, keyAddress, env.frame().address, tag})});
  b.bind(other);
}

// Returns the address of the value, or null.
Instr* stepIterator(Env& env, Instr* iterator) {
  Builder& b = env.b;
  const Operand key = zend::resultOf(*env.op);
  const bool callsDirectly = env.job.options.directCallbacks;
  Instr* keyAddress = key.isSlot() ? b.add(env.frame().address, key.offset) : b.constant(0);
  Builder::Label stepped;
  env.state.flush(b);
  if (callsDirectly) stepGenerator(env, iterator, keyAddress, stepped);
  b.jump(stepped,
         {env.call(helper::advanceIterator, {iterator, keyAddress, b.constant(callsDirectly)})});
  if (key.isSlot()) env.state.drop(env.activation->depth, key.offset);
  return b.bind(stepped);
}

bool fetchFromIterator(Env& env) {
  Builder& b = env.b;
  const Operand target = zend::op2(*env.op);
  // The variable is checked before the iterator runs, which must not be able to change it.
  if (!target.isLocal() || env.frame().dynamicScope || env.profile->op2.reference()) return false;
  Instr* iterator = requireIterator(env).payload;
  const Place place =
      prepareAssignment(env, locate(env, target, env.profile->op2), env.profile->op2);
  if (place.base != nullptr) return false;
  Instr* element = stepIterator(env, iterator);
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
  fetchKey(env, element, position, packed);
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
