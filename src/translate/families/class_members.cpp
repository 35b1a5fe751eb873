#include "translate/driver/control_flow.h"
#include "translate/driver/interpret.h"
#include "translate/families/arguments.h"
#include "translate/families/families.h"
#include "translate/families/truth.h"
#include "translate/families/updates.h"
#include "translate/state/bindings.h"
#include "translate/state/frames.h"
#include "translate/state/lookups.h"

namespace tusk::translate {
namespace {

// A constant, once it has a value, keeps it for the job.
void copyConstant(Env& env, Instr* address) {
  const Value tagged = loadTag(env.b, address, field::kConstant, types::Plain);
  const Type expected = expectedOf(types::Plain, env.profile->element);
  const Value value =
      loadPayload(env.b, expected.isSingle() ? env.requireType(tagged, expected, expected) : tagged,
                  address, field::kConstant);
  if (value.mayBeCounted() && !value.type.is(types::Object)) {
    // The engine copies the strings and arrays of its own constants, which outlive requests.
    Builder::Label done;
    env.b.orJump(env.b.compare(Cond::AnyBits, value.tag, ir::kCountedTagBit), done, 0.5);
    Instr* flags = env.b.load(value.payload, field::kCountedFlags);
    env.require(env.b.compare(Cond::NoBits, flags, GC_PERSISTENT));
    env.b.jump(done);
    env.b.bind(done);
  }
  retain(env.b, value, Anchor::Held);
  env.consume(zend::op1(*env.op));
  env.setResult(value);
}

const zend_class_constant* constantOf(zend::Class ce, zend_string* name) {
  return static_cast<const zend_class_constant*>(zend_hash_find_ptr(&ce->constants_table, name));
}

bool isEnumCase(zend::Class ce, zend_string* name) {
  const zend_class_constant* constant = constantOf(ce, name);
  return constant != nullptr && (ZEND_CLASS_CONST_FLAGS(constant) & ZEND_CLASS_CONST_IS_CASE) != 0;
}

const zval* literalValueOf(zend::Class ce, zend_string* name, zend::Class scope) {
  const zend_class_constant* constant = constantOf(ce, name);
  const bool isLiteral = constant != nullptr &&
                         (ce->ce_flags & (ZEND_ACC_TRAIT | ZEND_ACC_ENUM)) == 0 &&
                         Z_TYPE(constant->value) != IS_CONSTANT_AST &&
                         !Z_REFCOUNTED(constant->value) && !zend::isDeprecated(*constant) &&
                         zend::mayUse(ZEND_CLASS_CONST_FLAGS(constant), constant->ce, scope);
  // A built-in class evaluates some constants in place, anew for each job.
  return isLiteral && (ce->type != ZEND_INTERNAL_CLASS || Z_TYPE(constant->value) <= IS_DOUBLE)
             ? &constant->value
             : nullptr;
}

// The first use of a class in a request may have to evaluate its constants, which the engine does.
Instr* askForMember(Env& env, const Helper& helper, Instr* ce, std::optional<zend::Class> scope,
                    zend_string* name) {
  Instr* address = askClassCache(env, helper, keyFor(helper).named(name), ce, scope, name);
  env.requireUsually(env.b.isNotZero(address));
  return address;
}

bool onlyReads(uint8_t opcode) {
  return opcode == ZEND_FETCH_STATIC_PROP_R || opcode == ZEND_FETCH_STATIC_PROP_IS ||
         opcode == ZEND_FETCH_STATIC_PROP_FUNC_ARG || opcode == ZEND_ISSET_ISEMPTY_STATIC_PROP;
}

void readStatic(Env& env, Instr* address) {
  const zend_op& op = *env.op;
  const bool tests = op.opcode == ZEND_ISSET_ISEMPTY_STATIC_PROP;
  const bool isQuiet = tests || op.opcode == ZEND_FETCH_STATIC_PROP_IS;
  const Input input = readMemory(env, address, field::kStaticProperty, env.profile->element,
                                 isQuiet ? Undefined::Allowed : Undefined::Warns);
  Instr* answer = tests ? isSetOrEmpty(env, input) : nullptr;
  env.consume(zend::op2(op));
  if (tests) return finishTest(env, answer);
  retain(env.b, input.value);
  env.setResult(undefinedAsNull(env, input.value));
}

void assignStatic(Env& env, const zend_property_info& info, const Place& slot) {
  const Seen seen = env.profile->element;
  Input source = read(env, zend::opData(*env.op), env.profile->data);
  source.value = requireDeclaredType(env, source.value, source.expected, info.type, info.ce, {});
  const Place place = prepareAssignment(env, slot, seen);
  if (resultDependsOnDestructor(env, place)) return env.requireUsually(env.b.constant(0));
  const Drop held = ZEND_TYPE_IS_SET(info.type) ? holdSource(env, source, place)
                                                : Drop{makeValue(env.b, types::Null)};
  const Value value = take(env, source);
  env.consume(zend::op2(*env.op));
  finishAssignment(env, place, value, {held});
}

}  // namespace

bool translateConstant(Env& env) {
  const zend_op& op = *env.op;
  zend_string* name = Z_STR(zend::op2(op).literal[1]);
  // A constant's value is its first member.
  copyConstant(env, (op.op1.num & IS_CONSTANT_UNQUALIFIED_IN_NAMESPACE) != 0
                        ? loadBinding(env)
                        : resolve(env, helper::findConstant,
                                  keyFor(helper::findConstant).named(name), {env.b.pointer(name)}));
  return true;
}

bool translateClassConstant(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const std::optional<zend::Class> scope = knownScope(env);
  if (op.op2_type != IS_CONST) return false;
  zend_string* name = Z_STR_P(zend::op2(op).literal);
  const Operand owner = zend::op1(op);
  if (!scope || owner.isSlot()) {
    Instr* ce = owner.isConstant() ? nullptr : fetchClass(env, owner).value;
    if (ce == nullptr) return false;
    copyConstant(env, askForMember(env, helper::askClassConstant, ce, scope, name));
    return true;
  }
  // Only a literal value is worth binding a named class for.
  zend::Class seen = onlyClassSeen(env);
  const bool byName =
      owner.isConstant() && (seen == nullptr || literalValueOf(seen, name, *scope) == nullptr);
  const ClassOperand ce = byName ? ClassOperand{} : fetchClass(env, owner);
  if (!byName && ce.known == nullptr) {
    if (ce.value == nullptr) return false;
    copyConstant(env, askForMember(env, helper::askClassConstant, ce.value, scope, name));
    return true;
  }
  if (const zval* literal = byName ? nullptr : literalValueOf(ce.known, name, *scope)) {
    env.setResult(makeLiteral(b, *literal));
    return true;
  }
  runtime::Key key = keyFor(helper::findClassConstant).named(name).about(env.admit(*scope));
  byName ? key.named(Z_STR(owner.literal[1])) : key.about(env.admit(ce.known));
  Instr* address = resolve(env, helper::findClassConstant, key,
                           {b.pointer(&op), b.pointer(handlerFunction(env)), b.pointer(ce.known)});
  if (byName || !isEnumCase(ce.known, name)) {
    copyConstant(env, address);
    return true;
  }
  const Value object = makeValue(b, types::Object.withClass(ce.known, true),
                                 b.load(address, field::kConstant.payload()));
  retain(b, object, Anchor::Held);
  env.setResult(object);
  return true;
}

bool translateStaticProperty(Env& env) {
  Builder& b = env.b;
  const zend_op& op = *env.op;
  const Seen seen = env.profile->element;
  const zval* name = zend::op1(op).literal;
  const std::optional<zend::Class> scope = knownScope(env);
  if (name == nullptr || Z_TYPE_P(name) != IS_STRING) return false;
  if (op.opcode == ZEND_FETCH_STATIC_PROP_FUNC_ARG && fetchesByReference(env)) return false;
  const bool binds = zend::kBindsStaticArguments && op.opcode == ZEND_FETCH_STATIC_PROP_FUNC_ARG &&
                     (op.extended_value & ZEND_FETCH_REF) != 0;
  const ClassOperand owner = fetchClass(env, zend::op2(op));
  zend::Class ce = scope ? owner.known : nullptr;
  if (ce == nullptr && owner.value != nullptr && onlyReads(op.opcode)) {
    const Helper& asker = binds ? helper::askBoundStaticProperty : helper::askStaticProperty;
    readStatic(env, askForMember(env, asker, owner.value, scope, Z_STR_P(name)));
    return true;
  }
  const zend_property_info* info =
      ce != nullptr ? zend::findStaticProperty(ce, Z_STR_P(name), *scope) : nullptr;
  if (info == nullptr || !zend::mayWrite(*info, *scope)) return false;
  const bool isReady = (ce->ce_flags & ZEND_ACC_CONSTANTS_UPDATED) != 0;
  Instr* address =
      resolve(env, isReady ? helper::findReadyStaticProperty : helper::findStaticProperty,
              keyFor(helper::findStaticProperty).about(env.admit(ce)).numbered(info->offset),
              {b.pointer(ce), b.pointer(info)});
  const auto consumeClass = [&] {
    env.consume(zend::op2(op));
    return std::vector<Drop>{};
  };
  const auto initialized = [&] {
    return requireType(env, placeAt(env, address, field::kStaticProperty),
                       types::Stored - types::Undef, seen.outer());
  };
  if (onlyReads(op.opcode)) {
    if (binds && ZEND_TYPE_IS_SET(info->type)) {
      const Value held = loadTag(b, address, field::kStaticProperty, types::Stored);
      env.requireUsually(hasType(b, held, types::Reference));
    }
    readStatic(env, address);
    return true;
  }
  switch (op.opcode) {
    case ZEND_FETCH_STATIC_PROP_W:
    case ZEND_FETCH_STATIC_PROP_RW: {
      const uint32_t flags = op.extended_value & ZEND_FETCH_OBJ_FLAGS;
      const Place place = initialized();
      if (flags != 0 && ZEND_TYPE_IS_SET(info->type)) {
        env.require(
            hasType(b, place.value, flags == ZEND_FETCH_REF ? types::Reference : types::Counted));
      }
      Value pointer = makeValue(b, types::Indirect, address);
      pointer.target = field::kStaticProperty;
      consumeClass();
      env.setResult(pointer);
      return true;
    }
    case ZEND_ASSIGN_STATIC_PROP:
      assignStatic(env, *info, placeAt(env, address, field::kStaticProperty));
      return true;
    default: {
      const Update update = updateOf(env);
      if (!canUpdate(env, update, seen.content())) return false;
      const Place place = dereference(env, initialized(), seen);
      applyUpdate(env, update, place, expectedOf(place.value.type, seen), kindsOf(info->type),
                  consumeClass);
      return true;
    }
  }
}

}  // namespace tusk::translate
