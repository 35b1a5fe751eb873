#include "translate/driver/control_flow.h"
#include "translate/families/arrays.h"
#include "translate/families/families.h"
#include "translate/families/truth.h"
#include "translate/families/updates.h"
#include "translate/state/frames.h"
#include "translate/state/lookups.h"
#include "translate/state/observers.h"
#include "zend/property_hooks.h"

namespace tusk::translate {
namespace {

// A property of one object.
struct Property {
  Input object;
  const zend_property_info* info = nullptr;  // Null if only the class cache knows it.
  Instr* accepts = nullptr;                  // Then, for writing, its mask of types.
  Instr* base = nullptr;
  ZvalField zval = field::kAnywhere;
  std::optional<zend::Class> scope;
  bool mayBeMissing = false;  // Then no magic method stands in for it.

  bool isTyped() const { return info != nullptr && ZEND_TYPE_IS_SET(info->type); }
};

enum class Access : uint8_t { Read, Write };

Input readObject(Env& env, Undefined undefined = Undefined::Warns) {
  const Operand operand = zend::op1(*env.op);
  const Seen seen = env.profile->op1;
  if (operand.isUnused()) {
    const Value self = thisValue(env);
    return {operand, self, self, self.type};
  }
  if (operand.kind == IS_VAR &&
      (seen.indirect() || env.slot(operand).value.type.is(types::Indirect))) {
    const Place place = locate(env, operand, seen);
    Input input = readMemory(env, place.base, place.zval, seen, undefined);
    return {operand, env.requireType(input.value, types::Object, input.expected),
            makeValue(env.b, types::Indirect, place.base), types::Object};
  }
  // Only a fetch for writing leaves an Indirect, and only an opline that writes takes one.
  if (operand.kind == IS_VAR && env.op->opcode != ZEND_FETCH_OBJ_R) {
    env.state.loadTag(env.b, env.slot(operand));
    env.requireType(Value{env.slot(operand).value}, types::Stored, {});
  }
  return readAs(env, operand, seen, types::Object);
}

Drop discardObject(Env& env, const Input& object) {
  if (!object.outer.type.is(types::Indirect)) return discard(env, object);
  env.consume(object.operand);
  return {makeValue(env.b, types::Null)};
}

// A subclass keeps the offsets of its parent's properties, but since 8.4 it can add hooks to them.
const zend_property_info* findInBaseClass(Env& env, const Value& object, zend::Class base,
                                          zend_string* name, zend::Class scope) {
  if (base == nullptr || !zend::hasStandardHandlers(base)) return nullptr;
  const zend_property_info* info = zend::findProperty(base, name, scope);
  // A subclass that is the scope could have a private property of that name.
  if (info == nullptr || (scope != nullptr && scope != base && zend::isInstance(scope, base)))
    return nullptr;
  if (zend::kHasPropertyHooks && (info->flags & (ZEND_ACC_PRIVATE | ZEND_ACC_FINAL)) == 0 &&
      (base->ce_flags & ZEND_ACC_FINAL) == 0) {
    if (zend::hasHooks(*base) || env.profile->misses > 0) return nullptr;
    env.require(env.b.isZero(env.b.load(classOf(env, object), field::kClassHookCount)));
  }
  return info;
}

const zend_property_info* findDeclared(Env& env, Value& object, zend_string* name,
                                       zend::Class scope) {
  if (object.exactClass() == nullptr) {
    const bool isOwnMethod =
        env.op->op1_type == IS_UNUSED && (env.code().fn_flags & ZEND_ACC_CLOSURE) == 0;
    zend::Class base = isOwnMethod ? scope : object.baseClass();
    if (const zend_property_info* info = findInBaseClass(env, object, base, name, scope))
      return info;
    zend::Class seen = onlyClassSeen(env);
    if (seen == nullptr) return nullptr;
    object = requireClass(env, object, seen);
  }
  zend::Class ce = object.exactClass();
  return ce != nullptr && zend::hasStandardHandlers(ce) ? zend::findProperty(ce, name, scope)
                                                        : nullptr;
}

Instr* findInTable(Env& env, Instr* object, zend_string* name, Access access, bool mayAdd) {
  Builder& b = env.b;
  const bool isAssignment = env.op->opcode == ZEND_ASSIGN_OBJ;
  const bool mayBeMissing =
      env.profile->position == profile::OplineProfile::kVariedPosition || env.isTracelet();
  if (mayAdd && mayBeMissing && (isAssignment || env.op->opcode == ZEND_FETCH_OBJ_W)) {
    // The handler of a warning about the value must not find the property added.
    if (isAssignment) read(env, zend::opData(*env.op), env.profile->data);
    return env.call(helper::lookUpProperty, {object, b.pointer(name)});
  }
  Instr* own = b.load(object, field::kObjectProperties);
  Instr* table = b.emit(Op::Select, {b.isNotZero(own), own, b.pointer(&zend_empty_array)});
  if (access == Access::Write)
    env.require(b.compare(Cond::Eq, b.load(table, field::kCount), 1, Width::Bits32));
  return findName(env, table, name);
}

// Unless the object is a stdClass, a missing one is left to the engine.
std::optional<Property> findDynamicProperty(Env& env, Access access, zend::Class ce,
                                            zend_string* name) {
  const bool isPlain = ce == zend_standard_class_def;
  const Seen seen = env.profile->element;
  const bool wasThere = !seen.isEmpty() && !seen.content().mayBe(types::Undef);
  if (ZSTR_H(name) == 0 || (!isPlain && (!wasThere || env.profile->misses > 0)))
    return std::nullopt;
  Property property{
      .object = readObject(env), .zval = field::kElement, .scope = {}, .mayBeMissing = isPlain};
  Value& object = property.object.value;
  object = requireClass(env, object, ce);
  property.accepts = env.b.constant(MAY_BE_ANY | MAY_BE_UNDEF);
  property.base = findInTable(env, object.payload, name, access, isPlain);
  return property;
}

// A hooked property's slot, for its own hooks and for an access that it has no hook for.
std::optional<Property> findBackingSlot(Env& env, Access access, zend_string* name) {
  const uint8_t opcode = env.op->opcode;
  if (access == Access::Read ? opcode == ZEND_ISSET_ISEMPTY_PROP_OBJ : opcode != ZEND_ASSIGN_OBJ)
    return std::nullopt;
  const bool isInHook = zend::isHookOf(env.code(), name);
  zend::Class seen = onlyClassSeen(env);
  if (isInHook ? env.op->op1_type != IS_UNUSED : seen == nullptr || !zend::hasHooks(*seen))
    return std::nullopt;
  const std::optional<zend::Class> scope = knownScope(env);
  zend::Class ce = isInHook ? scope.value_or(nullptr) : seen;
  if (!scope || ce == nullptr || !zend::hasStandardHandlers(ce)) return std::nullopt;
  const zend_property_info* info = zend::findAnyProperty(ce, name, *scope);
  const zend::Hook hook = access == Access::Read ? zend::Hook::Get : zend::Hook::Set;
  if (info == nullptr || zend::isVirtual(*info) ||
      (!isInHook && zend::hookOf(*info, hook) != nullptr) ||
      (access == Access::Write && !zend::mayWrite(*info, *scope)))
    return std::nullopt;
  Input object = readObject(env);
  if (!isInHook) object.value = requireClass(env, object.value, ce);
  return Property{.object = object,
                  .info = info,
                  .base = object.value.payload,
                  .zval = field::kProperty.plus(info->offset),
                  .scope = scope};
}

std::optional<Property> findProperty(Env& env, Access access) {
  const zend_op& op = *env.op;
  const zval* name = zend::op2(op).literal;
  if (name == nullptr || Z_TYPE_P(name) != IS_STRING || op.op1_type == IS_CONST ||
      (op.op1_type != IS_UNUSED &&
       !expectedOf(env, zend::op1(op), env.profile->op1).mayBe(types::Object))) {
    return std::nullopt;
  }
  if (env.profile->saw(profile::Saw::Undeclared)) {
    zend::Class seen = onlyClassSeen(env);
    return seen != nullptr && zend::isDynamicProperty(seen, Z_STR_P(name))
               ? findDynamicProperty(env, access, seen, Z_STR_P(name))
               : findBackingSlot(env, access, Z_STR_P(name));
  }
  Property property;
  property.scope = knownScope(env);
  property.object = readObject(env);
  Value& object = property.object.value;
  if (property.scope) property.info = findDeclared(env, object, Z_STR_P(name), *property.scope);
  if (property.info != nullptr) {
    if (access == Access::Write && !zend::mayWrite(*property.info, *property.scope))
      return std::nullopt;
    property.base = object.payload;
    property.zval = field::kProperty.plus(property.info->offset);
    return property;
  }
  Builder& b = env.b;
  const Helper& asker =
      access == Access::Read ? helper::askReadableProperty : helper::askWritableProperty;
  Instr* answer = askClassCache(env, asker, keyFor(asker).named(Z_STR_P(name)),
                                classOf(env, object), property.scope, Z_STR_P(name));
  env.require(b.isNotZero(answer));
  if (access == Access::Write) {
    property.accepts = b.emit(Op::Shr, answer, 32);
    answer = b.emit(Op::And, answer, UINT32_MAX);
  }
  property.base = b.emit(Op::Add, {object.payload, answer});
  return property;
}

// A declared property that is unset may be magic.
Input readProperty(Env& env, const Property& property) {
  const bool isQuiet =
      env.op->opcode == ZEND_FETCH_OBJ_IS || env.op->opcode == ZEND_ISSET_ISEMPTY_PROP_OBJ;
  return readMemory(env, property.base, property.zval, env.profile->element,
                    property.mayBeMissing && isQuiet ? Undefined::Allowed : Undefined::Warns);
}

bool isReadonly(const Property& property) {
  return property.info != nullptr && (property.info->flags & ZEND_ACC_READONLY) != 0;
}

// The slot, which must have been initialised.
Place initializedPlace(Env& env, const Property& property) {
  const Seen seen = env.profile->element;
  const Place place = placeAt(env, property.base, property.zval);
  const Type outer = (seen.outer() & place.value.type) - types::Undef;
  return requireType(env, place, outer.isSingle() ? outer : types::Stored - types::Undef,
                     seen.outer());
}

Value requireAccepted(Env& env, const Property& property, const Input& source) {
  Builder& b = env.b;
  if (property.info != nullptr) {
    return requireDeclaredType(env, source.value, source.expected, property.info->type,
                               property.info->ce, {});
  }
  env.require(b.compare(Cond::AnyBits, b.emit(Op::Shr, {property.accepts, source.value.tag}), 1));
  return source.value;
}

Drop holdSourceIfTyped(Env& env, const Property& property, Input source, const Place& place) {
  Builder& b = env.b;
  if (property.info == nullptr) {
    Instr* isUntyped = b.compare(Cond::AnyBits, property.accepts, MAY_BE_UNDEF);
    source.value.tag = b.emit(Op::Select, {isUntyped, b.constant(IS_NULL), source.value.tag});
  } else if (!property.isTyped()) {
    return {makeValue(b, types::Null)};
  }
  return holdSource(env, source, place);
}

// A typed property that has never been set is written without asking __set.
void initialize(Env& env, const Property& property, const Input& source) {
  Builder& b = env.b;
  Instr* flags = b.load(property.base, property.zval.extra());
  env.require(b.compare(Cond::Eq, flags, IS_PROP_UNINIT, Width::Bits32));
  const Value value = take(env, source);
  b.store(property.base, property.zval.extra(), b.constant(0));
  finishAssignment(env, {property.base, property.zval, makeValue(b, types::Undef)}, value,
                   {discardObject(env, property.object)});
}

}  // namespace

bool translateFetchProperty(Env& env) {
  const std::optional<Property> property = findProperty(env, Access::Read);
  if (!property) return translateFetchThroughHandler(env);
  evictCachedHook(env);
  const Value value = undefinedAsNull(env, readProperty(env, *property).value);
  retain(env.b, value);
  finishWith(env, value, {discardObject(env, property->object)});
  return true;
}

bool translateIssetProperty(Env& env) {
  const std::optional<Property> property = findProperty(env, Access::Read);
  if (!property) return translateIssetThroughHandler(env);
  Instr* result = isSetOrEmpty(env, readProperty(env, *property));
  finishTest(env, result, {discardObject(env, property->object)});
  return true;
}

bool translateFetchPropertyForWrite(Env& env) {
  const uint32_t flags = env.op->opcode == ZEND_FETCH_OBJ_FUNC_ARG ? ZEND_FETCH_REF
                         : env.op->opcode == ZEND_FETCH_OBJ_W
                             ? env.op->extended_value & ZEND_FETCH_OBJ_FLAGS
                             : 0;
  const std::optional<Property> property = findProperty(env, Access::Write);
  // An object in a temporary may die with it, and take the property along.
  if (!property || isReadonly(*property) ||
      (property->object.operand.isTemporary() &&
       !property->object.outer.type.is(types::Indirect))) {
    return false;
  }
  const Place place = initializedPlace(env, *property);
  // A typed property is bound to a new reference, and refuses to become an array.
  if (flags != 0 && (property->info == nullptr || ZEND_TYPE_IS_SET(property->info->type))) {
    const Type harmless = flags == ZEND_FETCH_REF ? types::Reference : types::Counted;
    Instr* isUntyped = property->info != nullptr
                           ? env.b.constant(0)
                           : env.b.emit(Op::And, property->accepts, MAY_BE_UNDEF);
    env.require(env.b.emit(Op::Or, {hasType(env.b, place.value, harmless), isUntyped}));
  }
  Value pointer =
      makeValue(env.b, types::Indirect, env.b.add(property->base, property->zval.offset));
  pointer.target = property->zval.atBase();
  finishWith(env, pointer, {discardObject(env, property->object)});
  return true;
}

bool translateAssignProperty(Env& env) {
  const Seen seen = env.profile->element;
  const std::optional<Property> property = findProperty(env, Access::Write);
  if (!property || (isReadonly(*property) && property->info->ce != property->scope)) return false;
  Input source = read(env, zend::opData(*env.op), env.profile->data);
  source.value = requireAccepted(env, *property, source);
  Place place = placeAt(env, property->base, property->zval);

  const bool mayBeUnset =
      property->isTyped() && (seen.content().mayBe(types::Undef) || isReadonly(*property));
  if (mayBeUnset && (seen.outer().is(types::Undef) || isReadonly(*property))) {
    requireType(env, place, types::Undef, seen.outer());
    initialize(env, *property, source);
    return true;
  }
  if (mayBeUnset) {
    Path set = env.split(hasType(env.b, place.value, types::Undef), 0.5);
    initialize(env, *property, source);
    goToNext(env);
    env.resume(std::move(set));
    place.value = narrow(env.b, place.value, types::Stored - types::Undef);
  }
  const Type outer = (seen.outer() & place.value.type) - types::Undef;
  const Type wanted = outer.isSingle() ? outer
                      : !outer.isEmpty() && outer.is(types::Uncounted)
                          ? types::Uncounted - types::Undef
                      : seen.reference() ? types::Stored - types::Undef
                                         : types::Plain;
  place = requireType(env, place, wanted, seen.outer());
  if (place.value.type.mayBe(types::Reference)) place = dereference(env, place, seen);
  if (resultDependsOnDestructor(env, place)) {
    env.requireUsually(env.b.constant(0));
    return true;
  }
  const Drop held = holdSourceIfTyped(env, *property, source, place);
  const Value value = take(env, source);
  finishAssignment(env, place, value, {held, discardObject(env, property->object)});
  return true;
}

bool translateUpdateProperty(Env& env) {
  const Update update = updateOf(env);
  const Seen seen = env.profile->element;
  if (!canUpdate(env, update, seen.content())) return false;
  const std::optional<Property> property = findProperty(env, Access::Write);
  if (!property || isReadonly(*property)) return false;
  const Place place = dereference(env, initializedPlace(env, *property), seen);
  const Type expected = expectedOf(place.value.type, seen);
  Type allowed = property->info != nullptr ? kindsOf(property->info->type) : Type{};
  if (property->info == nullptr && expected.isSingle()) {
    allowed = expected;
    env.require(env.b.compare(Cond::AnyBits, property->accepts, allowed.bits()));
  }
  applyUpdate(env, update, place, expected, allowed,
              [&] { return std::vector{discardObject(env, property->object)}; });
  return true;
}

}  // namespace tusk::translate
