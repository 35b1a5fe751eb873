#include "translate/state/operands.h"

#include "translate/driver/control_flow.h"

namespace tusk::translate {
namespace {

constexpr Type kContent = types::Plain;

enum class Indirection : uint8_t { None, Reference, Either };

Indirection indirectionOf(Type known, Seen seen) {
  if (known.is(types::Reference)) return Indirection::Reference;
  if (!known.mayBe(types::Reference) || !seen.reference()) return Indirection::None;
  return seen.nonReference() ? Indirection::Either : Indirection::Reference;
}

// One test that settles these types saves later ones; for a wider union it would only add risk.
Type worthGuarding(Type expected, Type allowed) {
  const bool narrow = expected.isSingle() || expected.is(types::Uncounted) ||
                      (expected - types::Null - types::False - types::Undef).isSingle();
  return narrow && !expected.isEmpty() ? expected : allowed;
}

Value guardContent(Env& env, const Value& value, Seen seen, Type allowed) {
  const Type expected = expectedOf(value.type & (allowed | types::Undef), seen) & allowed;
  return env.requireType(value, worthGuarding(expected, allowed), seen.content());
}

// `outer` has only its tag loaded, and `complete` loads its payload.
template <typename Complete>
Input readThrough(Env& env, const Value& outer, Seen seen, Undefined undefined, Complete complete) {
  Builder& b = env.b;
  const Type allowed = undefined == Undefined::Allowed ? kContent | types::Undef : kContent;
  Input input;
  switch (indirectionOf(outer.type, seen)) {
    case Indirection::None:
      input.value = input.outer = complete(guardContent(env, outer, seen, allowed));
      break;
    case Indirection::Reference: {
      input.outer = complete(env.requireType(outer, types::Reference, types::Reference));
      Instr* reference = input.outer.payload;
      const Value content = loadTag(b, reference, field::kReferenceContent, kContent);
      input.value = loadPayload(b, guardContent(env, content, seen, allowed), reference,
                                field::kReferenceContent);
      break;
    }
    case Indirection::Either: {
      input.outer = complete(outer);
      Builder::Label done;
      ir::Block* direct = b.branch(hasType(b, outer, types::Reference), 0.5);
      b.jump(done, {b.load(input.outer.payload, field::kReferenceContent.payload()),
                    b.load(input.outer.payload, field::kReferenceContent.tag())});
      b.setBlock(direct);
      b.jump(done, {input.outer.payload, outer.tag});
      Instr* payload = b.bind(done);
      Instr* tag = b.reachable() ? done.block->params[1] : payload;
      const Type type = kContent | (outer.type & types::Undef);
      input.value = guardContent(env, {payload, tag, type}, seen, allowed);
      break;
    }
  }
  input.expected = expectedOf(input.value.type, seen);
  return input;
}

}  // namespace

Type expectedOf(Type known, Seen seen) {
  return known.mayBe(seen.content()) ? known & seen.content() : known;
}

Type expectedOf(Env& env, Operand operand, Seen seen) {
  if (operand.isConstant()) return Type::ofCode(Z_TYPE_P(operand.literal));
  if (!operand.isSlot()) return {};
  const Type known = env.slot(operand).value.type;
  const bool leadsElsewhere = known.mayBe(types::Reference | types::Indirect);
  return expectedOf(leadsElsewhere ? kContent | types::Undef : known, seen);
}

Input read(Env& env, Operand operand, Seen seen, Undefined undefined) {
  if (operand.isConstant()) {
    const Value literal = makeLiteral(env.b, *operand.literal);
    return {operand, literal, literal, literal.type};
  }
  // Only an opline that writes takes an Indirect.
  if (Slot& slot = env.slot(operand); operand.isTemporary())
    slot.value = narrow(env.b, slot.value, types::Stored);
  env.state.loadTag(env.b, env.slot(operand));
  Value outer = env.slot(operand).value;
  if (operand.isTemporary() && indirectionOf(outer.type, seen) != Indirection::None)
    outer = env.requireType(outer, types::Stored - types::Reference, seen.outer());
  Input input = readThrough(env, outer, seen, undefined, [&](const Value& guarded) {
    Slot& slot = env.slot(operand);
    slot.value = narrow(env.b, slot.value, guarded.type);
    env.state.load(env.b, slot);
    return slot.value;
  });
  input.operand = operand;
  return input;
}

Input readAs(Env& env, Operand operand, Seen seen, Type type) {
  Input input = read(env, operand, seen);
  const bool direct = input.outer.tag == input.value.tag && !input.outer.type.is(types::Reference);
  input.value = env.requireType(input.value, type, input.expected);
  if (direct) input.outer = input.value;
  input.expected = expectedOf(input.value.type, seen);
  return input;
}

Input readMemory(Env& env, Instr* base, ZvalField zval, Seen seen, Undefined undefined) {
  return readThrough(env, loadTag(env.b, base, zval, types::Stored), seen, undefined,
                     [&](const Value& value) { return loadPayload(env.b, value, base, zval); });
}

Value take(Env& env, const Input& input) {
  env.consume(input.operand);
  const bool isPrivateLocal = input.operand.isLocal() && !env.frame().dynamicScope &&
                              !input.outer.type.mayBe(types::Reference);
  if (!input.operand.isTemporary())
    retain(env.b, input.value,
           isPrivateLocal || input.operand.isConstant() ? Anchor::Held : Anchor::Unknown);
  return input.value;
}

Drop discard(Env& env, const Input& input) {
  if (!input.operand.isTemporary()) return {makeValue(env.b, types::Null)};
  env.consume(input.operand);
  return {input.value};
}

Drop discardScalar(Env& env, const Input& input) {
  env.consume(input.operand);
  return {makeValue(env.b, types::Null)};
}

void finishWith(Env& env, const Value& result, std::initializer_list<Drop> drops) {
  env.setResult(result);
  env.release(drops);
}

Value undefinedAsNull(Env& env, const Value& value) {
  Builder& b = env.b;
  if (!value.type.mayBe(types::Undef)) return value;
  Instr* tag =
      b.emit(Op::Select, {hasType(b, value, types::Undef), b.constant(IS_NULL), value.tag});
  return narrow(b, {value.payload, tag, types::Any}, (value.type - types::Undef) | types::Null);
}

void forEachKind(Env& env, const Value& value, Type kinds, Type seen,
                 const std::function<void(const Value&)>& translate) {
  Value rest = value;
  if (kinds.isEmpty()) return env.require(env.b.constant(0));
  for (Type left = kinds; env.b.reachable();) {
    const Type kind = Type::ofCode(left.lowestCode());
    left = left - kind;
    if (left.isEmpty()) return translate(env.requireType(rest, kind, seen & rest.type));
    Path other = env.split(hasType(env.b, rest, kind), 0.5);
    if (env.b.reachable()) translate(env.refine(rest, kind));
    goToNext(env);
    env.resume(std::move(other));
    if (env.b.reachable()) rest = env.refine(rest, rest.type - kind);
  }
}

Place placeAt(Env& env, Instr* base, ZvalField zval, Type contents) {
  return {base, zval, loadPayload(env.b, loadTag(env.b, base, zval, contents), base, zval)};
}

Place locate(Env& env, Operand operand, Seen seen) {
  env.state.load(env.b, env.slot(operand));
  const Value value = env.slot(operand).value;
  if (operand.isLocal()) return {nullptr, env.state.fieldOf(env.slot(operand)), value};
  const Type seenType = seen.indirect() || seen.isEmpty() ? types::Indirect : types::Reference;
  const Value pointer = env.requireType(value, types::Indirect, seenType);
  return placeAt(env, pointer.payload, pointer.target);
}

Place dereference(Env& env, Place place, Seen seen, Constraints constraints) {
  if (indirectionOf(place.value.type, seen) == Indirection::None) {
    const Type direct = types::Stored - types::Reference;
    const Type expected = expectedOf(place.value.type & direct, seen);
    return requireType(env, place, worthGuarding(expected, direct), seen.outer());
  }
  const bool either = indirectionOf(place.value.type, seen) == Indirection::Either;
  Builder& b = env.b;
  const auto requireUnconstrained = [&] {
    if (constraints == Constraints::Ignore) return;
    env.require(b.isZero(b.load(place.value.payload, field::kReferenceSources)));
  };
  if (!either || place.base == nullptr) {
    place = requireType(env, place, types::Reference, either ? seen.outer() : types::Reference);
    requireUnconstrained();
    place = placeAt(env, place.value.payload, field::kReferenceContent, kContent);
  } else {
    Builder::Label done;
    ir::Block* direct = b.branch(hasType(b, place.value, types::Reference), 0.5);
    requireUnconstrained();
    b.jump(done, {b.add(place.value.payload, field::kReferenceContent.offset)});
    b.setBlock(direct);
    b.jump(done, {b.add(place.base, place.zval.offset)});
    place = placeAt(env, b.bind(done), field::kAnywhere, kContent | types::Undef);
  }
  const Type expected = expectedOf(place.value.type, seen);
  return requireType(env, place, worthGuarding(expected, place.value.type), seen.content());
}

Place requireType(Env& env, Place place, Type wanted, Type seen) {
  place.value = env.requireType(place.value, wanted, seen);
  return place;
}

void overwrite(Env& env, const Place& place, const Value& value) {
  if (place.base == nullptr) return env.setSlot(place.zval.offset, value);
  if (tagOf(value.type) >= 0 && tagOf(value.type) == tagOf(place.value.type)) {
    if (!value.type.is(types::TagOnly))
      env.b.store(place.base, place.zval.payload(), value.payload);
  } else {
    storeValue(env.b, place.base, place.zval, value);
  }
  if (place.zval.mayBeVisibleLocal()) env.state.forgetVisibleLocals();
}

Value referTo(Env& env, const Place& place) {
  Builder& b = env.b;
  // 8.2 lets a computed name reach a typed property that is unset, and then does not make it null.
  if (place.base != nullptr) env.require(hasType(b, place.value, types::Any - types::Undef));
  Builder::Label done;
  ir::Block* plain = b.branch(hasType(b, place.value, types::Reference), 0.5);
  b.jump(done, {wordOf(b, place.value)});
  b.setBlock(plain);
  b.jump(done, {env.call(helper::newReference, {wordOf(b, place.value), place.value.tag})});
  const Value reference = makeValue(b, types::Reference, b.bind(done));
  if (!place.value.type.is(types::Reference)) overwrite(env, place, reference);
  retain(b, reference);
  return reference;
}

Place prepareAssignment(Env& env, Place place, Seen seen) {
  // A first write finds nothing and later ones a value, so any uncounted one will do.
  if (indirectionOf(place.value.type, seen) == Indirection::None &&
      expectedOf(place.value.type - types::Reference, seen).is(types::Uncounted) &&
      !place.value.type.is(types::Uncounted) &&
      (place.base == nullptr || !seen.content().isSingle())) {
    return requireType(env, place, types::Uncounted, seen.outer());
  }
  if (place.base == nullptr && !place.value.type.mayBe(types::Reference)) return place;
  return dereference(env, place, seen);
}

bool resultDependsOnDestructor(const Env& env, const Place& place) {
  return !zend::kReleasesOldValueLast && zend::resultOf(*env.op).isSlot() &&
         place.value.mayHaveDestructor() && (place.base != nullptr || env.frame().dynamicScope);
}

Drop holdSource(Env& env, const Input& source, const Place& place) {
  if (zend::kReleasesOldValueLast || !source.operand.isTemporary() ||
      !source.value.mayHaveDestructor() || !place.value.mayHaveDestructor()) {
    return {makeValue(env.b, types::Null)};
  }
  retain(env.b, source.value);
  return {source.value};
}

void finishAssignment(Env& env, const Place& place, const Value& value,
                      std::initializer_list<Drop> others) {
  overwrite(env, place, value);
  if (zend::resultOf(*env.op).isSlot()) {
    retain(env.b, value);
    env.setResult(value);
  }
  std::vector<Drop> drops{{place.value, ir::RootCheck::Direct}};
  drops.insert(drops.end(), others);
  env.release(drops);
}

}  // namespace tusk::translate
