#include "runtime/arrays.h"
#include "translate/driver/control_flow.h"
#include "translate/families/arrays.h"
#include "translate/families/families.h"
#include "translate/families/strings.h"
#include "translate/families/truth.h"

namespace tusk::translate {
namespace {

using Label = Builder::Label;

Instr* findPacked(Env& env, Instr* array, Instr* index, Missing missing, bool mayBeHash) {
  Builder& b = env.b;
  const auto inBounds = [&] {
    return b.compare(Cond::Below, index, env.b.load(array, field::kArrayUsed));
  };
  const auto address = [&] { return b.indexed(env.b.load(array, field::kArrayData), index, 4); };
  if (missing == Missing::Unexpected && !mayBeHash) {
    env.require(isPacked(env, array), ExitReason::Type);
    env.require(inBounds(), ExitReason::Miss, !index->isConst());
    return address();
  }
  Label done;
  ir::Block* hash = b.branch(isPacked(env, array), mayBeHash ? 0.5 : ir::kAlmostAlways);
  ir::Block* outside = b.branch(inBounds(), ir::kLikely);
  b.jump(done, {address()});
  b.setBlock(outside);
  b.jump(done, {b.pointer(runtime::missingElement())});
  b.setBlock(hash);
  b.jump(done, {env.call(helper::findIndex, {array, index})});
  return b.bind(done);
}

Input readElement(Env& env, const Value& array, const Value& key, Undefined undefined) {
  const Seen seen = env.profile->element;
  if (const std::optional<Value> known = findInLiteral(env, array, key);
      known && (undefined == Undefined::Allowed || !known->type.is(types::Undef)))
    return {{}, *known, *known, expectedOf(known->type, seen)};
  const bool mayBeMissing = undefined == Undefined::Allowed &&
                            (seen.content().mayBe(types::Undef) || env.profile->misses > 0);
  Instr* element =
      findElement(env, array.payload, env.profile->op1, key,
                  mayBeMissing || seen.isEmpty() ? Missing::Expected : Missing::Unexpected);
  return readMemory(env, element, field::kElement, seen, undefined);
}

void fetchCharacter(Env& env, const Input& string, const Input& index) {
  Builder& b = env.b;
  Instr* length = stringLength(env, string.value);
  Instr* offset = index.value.payload;
  if (offset->isConst() && offset->imm < 0) offset = b.emit(Op::Add, {length, offset});
  env.require(b.compare(Cond::Below, offset, length), ExitReason::Miss,
              !index.value.payload->isConst());
  finishWith(env, makeCharacter(env, byteAt(env, string.value, offset)),
             {discard(env, index), discard(env, string)});
}

// Calls `missing` where the container is null, and `present` where it is an array.
void forArrayOrNull(Env& env, const Input& container, const std::function<void()>& missing,
                    const std::function<void(const Value&)>& present) {
  constexpr Type kNothing = types::Null | types::Undef;
  if (container.expected.mayBe(kNothing)) {
    Path other = env.split(hasType(env.b, container.value, kNothing), 0.3);
    if (env.b.reachable()) missing();
    goToNext(env);
    env.resume(std::move(other));
  }
  if (env.b.reachable())
    present(env.requireType(container.value, types::Array, container.expected - kNothing));
}

}  // namespace

Instr* isPacked(Env& env, Instr* array) {
  return env.b.compare(Cond::AnyBits, env.b.load(array, field::kArrayFlags), HASH_FLAG_PACKED,
                       Width::Bits8);
}

Instr* elementCount(Env& env, const Value& array) {
  if (array.literal != nullptr) return env.b.constant(std::ssize(array.literal->elements));
  return env.b.load(array.payload, field::kArrayCount);
}

bool isName(const zend_string* string) {
  zend_ulong index = 0;
  return string != nullptr && ZSTR_H(string) != 0 && !ZEND_HANDLE_NUMERIC(string, index);
}

Instr* holdsElement(Env& env, Instr* element) {
  return env.b.isNotZero(env.b.load(element, field::kElement.typeCode()));
}

Input readKey(Env& env, Operand operand, Seen seen) {
  const Type expected = expectedOf(env, operand, seen) & (types::Long | types::String);
  return readAs(env, operand, seen, expected.isEmpty() ? types::Long : expected);
}

// Tries one bucket in line: the one where the key has always been, or else the first in its chain.
Instr* findName(Env& env, Instr* array, const zend_string* name) {
  Builder& b = env.b;
  Label done;
  Label search;
  const uint8_t position = env.profile->position;
  const bool steady = position != 0 && position != profile::OplineProfile::kVariedPosition &&
                      env.op->op2_type == IS_CONST;
  const double hit =
      steady && !env.profile->element.content().mayBe(types::Undef) ? ir::kAlmostAlways : 0.8;
  Instr* buckets = env.b.load(array, field::kArrayData);
  Instr* bucket = nullptr;
  if (steady) {
    b.orJump(env.unlessStressed(b.isZero(isPacked(env, array))), search, ir::kAlmostAlways);
    b.orJump(b.compare(Cond::AboveEq, env.b.load(array, field::kArrayUsed), position), search, hit);
    bucket = b.add(buckets, (position - 1) * static_cast<int64_t>(sizeof(Bucket)));
  } else {
    // Packed and empty arrays have a hash part too, in which every chain is empty.
    Instr* mask = env.b.load(array, field::kArrayMask);
    Instr* chain = b.emit(Op::Or, mask, static_cast<int32_t>(ZSTR_H(name)));
    Instr* first = b.load(b.indexed(buckets, chain, 2), field::kHashChain);
    ir::Block* empty = b.branch(b.compare(Cond::Ne, first, -1, Width::Bits32), 0.8);
    ir::Block* onward = b.block();
    b.setBlock(empty);
    b.jump(done, {b.pointer(runtime::missingElement())});
    b.setBlock(onward);
    bucket = b.indexed(buckets, first, 5);
  }
  b.orJump(b.compare(Cond::Eq, b.load(bucket, field::kBucketKey), b.pointer(name)), search, hit);
  b.jump(done, {bucket});
  b.bind(search);
  // The search is frequent, but a cold call costs the hit no registers.
  if (b.reachable()) b.block()->cold = true;
  b.jump(done, {env.call(helper::findName, {array, b.pointer(name)})});
  return b.bind(done);
}

Instr* findElement(Env& env, Instr* array, Seen kinds, const Value& key, Missing missing) {
  Builder& b = env.b;
  if (key.type.is(types::Long)) {
    if (kinds.packedArray()) return findPacked(env, array, key.payload, missing, kinds.hashArray());
    return env.call(helper::findIndex, {array, key.payload});
  }
  if (isName(key.constantString())) return findName(env, array, key.constantString());
  Label done;
  ir::Block* index = b.branch(hasType(b, key, types::String), 0.5);
  Instr* found = env.call(helper::findKey, {array, key.payload});
  if (index == nullptr) return found;
  b.jump(done, {found});
  b.setBlock(index);
  b.jump(done, {env.call(helper::findIndex, {array, key.payload})});
  return b.bind(done);
}

bool translateFetchElement(Env& env) {
  const zend_op& op = *env.op;
  const profile::OplineSnapshot& seen = *env.profile;
  const bool quiet = op.opcode == ZEND_FETCH_DIM_IS;
  const Type containers = expectedOf(env, zend::op1(op), seen.op1);
  const Type keys = expectedOf(env, zend::op2(op), seen.op2);
  if (containers.is(types::String) && keys.mayBe(types::Long) && op.opcode != ZEND_FETCH_LIST_R) {
    const Input string = readAs(env, zend::op1(op), seen.op1, types::String);
    fetchCharacter(env, string, readAs(env, zend::op2(op), seen.op2, types::Long));
    return true;
  }
  if (!containers.mayBe(quiet ? types::Array | types::Null : types::Array) || !canBeKey(keys))
    return false;

  const Undefined undefined = quiet ? Undefined::Allowed : Undefined::Warns;
  const Input container = quiet ? read(env, zend::op1(op), seen.op1, undefined)
                                : readAs(env, zend::op1(op), seen.op1, types::Array);
  const Input key = readKey(env, zend::op2(op), seen.op2);
  const auto finish = [&](const Value& result) {
    retain(env.b, result);
    const Drop keyDrop = discard(env, key);
    zend::keepsOp1(op) ? finishWith(env, result, {keyDrop})
                       : finishWith(env, result, {keyDrop, discard(env, container)});
  };
  const auto fetch = [&](const Value& array) {
    finish(undefinedAsNull(env, readElement(env, array, key.value, undefined).value));
  };
  quiet ? forArrayOrNull(
              env, container, [&] { finish(makeValue(env.b, types::Null)); }, fetch)
        : fetch(container.value);
  return true;
}

bool translateIssetElement(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const profile::OplineSnapshot& seen = *env.profile;
  const bool asksIfEmpty = (op.extended_value & ZEND_ISEMPTY) != 0;
  const Type containers = expectedOf(env, zend::op1(op), seen.op1);
  const Type keys = expectedOf(env, zend::op2(op), seen.op2);
  if (containers.is(types::String) && keys.is(types::Long) && !asksIfEmpty) {
    const Input string = readAs(env, zend::op1(op), seen.op1, types::String);
    const Input index = readAs(env, zend::op2(op), seen.op2, types::Long);
    env.require(b.compare(Cond::Ge, index.value.payload, int64_t{0}));
    Instr* exists = b.compare(Cond::Below, index.value.payload, stringLength(env, string.value));
    finishTest(env, exists, {discard(env, index), discard(env, string)});
    return true;
  }
  if (!containers.mayBe(types::Array | types::Null) || !canBeKey(keys)) return false;
  const Input container = read(env, zend::op1(op), seen.op1, Undefined::Allowed);
  const Input key = readKey(env, zend::op2(op), seen.op2);
  const auto finish = [&](Instr* result) {
    finishTest(env, result, {discard(env, key), discard(env, container)});
  };
  forArrayOrNull(
      env, container, [&] { finish(b.constant(asksIfEmpty ? 1 : 0)); },
      [&](const Value& array) {
        if (const std::optional<Value> known = findInLiteral(env, array, key.value);
            known && !asksIfEmpty)
          return finish(hasType(b, *known, types::Plain - types::Null));
        // The element's type is beside the point, so the profile is asked about references only.
        Seen any = seen.element;
        if (!asksIfEmpty) any.add(types::Plain | types::Undef);
        Instr* element = findElement(env, array.payload, seen.op1, key.value, Missing::Expected);
        any.add(types::Undef);
        finish(
            isSetOrEmpty(env, readMemory(env, element, field::kElement, any, Undefined::Allowed)));
      });
  return true;
}

bool translateKeyExists(Env& env) {
  const zend_op& op = *env.op;
  if (!canBeKey(expectedOf(env, zend::op1(op), env.profile->op1)) ||
      !expectedOf(env, zend::op2(op), env.profile->op2).mayBe(types::Array)) {
    return false;
  }
  const Input key = readKey(env, zend::op1(op), env.profile->op1);
  const Input array = readAs(env, zend::op2(op), env.profile->op2, types::Array);
  Instr* element =
      findElement(env, array.value.payload, env.profile->op2, key.value, Missing::Expected);
  finishTest(env, holdsElement(env, element), {discard(env, array), discard(env, key)});
  return true;
}

bool translateInArray(Env& env) {
  const zend_op& op = *env.op;
  const Type expected = expectedOf(env, zend::op1(op), env.profile->op1);
  const bool strict = op.extended_value != 0;
  const Type kind = expected.mayBe(types::String) || !strict ? types::String : types::Long;
  if (!expected.mayBe(kind)) return false;
  const Input needle = readAs(env, zend::op1(op), env.profile->op1, kind);
  Instr* element = env.call(kind.is(types::String) ? helper::findString : helper::findIndex,
                            {env.b.pointer(Z_ARR_P(zend::op2(op).literal)), needle.value.payload});
  finishTest(env, holdsElement(env, element), {discard(env, needle)});
  return true;
}

bool translateCount(Env& env) {
  if (!expectedOf(env, zend::op1(*env.op), env.profile->op1).mayBe(types::Array)) return false;
  const Input array = readAs(env, zend::op1(*env.op), env.profile->op1, types::Array);
  finishWith(env, makeValue(env.b, types::Long, elementCount(env, array.value)),
             {discard(env, array)});
  return true;
}

}  // namespace tusk::translate
