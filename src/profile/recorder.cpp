#include "profile/recorder.h"

#include <algorithm>

#include "zend/oplines.h"

namespace tusk::profile {
namespace {

using zend::accessesStaticProperty, zend::takesClassFirst, zend::takesClassSecond;

const zval* slotOf(zend_execute_data& frame, zend::Operand operand) {
  if (operand.isConstant()) return operand.literal;
  return operand.isSlot() ? ZEND_CALL_VAR(&frame, operand.offset) : nullptr;
}

const zval* contentOf(const zval* value) {
  if (value != nullptr && Z_TYPE_P(value) == IS_INDIRECT) value = Z_INDIRECT_P(value);
  return value != nullptr && Z_ISREF_P(value) ? Z_REFVAL_P(value) : value;
}

zend::Class classOf(const zval* value) {
  return value != nullptr && Z_TYPE_P(value) == IS_OBJECT ? Z_OBJCE_P(value) : nullptr;
}

void addClass(const FunctionRecord& owner, Targets* targets, zend::Class ce) {
  if (targets != nullptr && ce != nullptr) targets->add(Target::of(*ce, owner));
}

bool accessesElement(uint8_t opcode) {
  switch (opcode) {
    case ZEND_FETCH_DIM_R:
    case ZEND_FETCH_DIM_W:
    case ZEND_FETCH_DIM_RW:
    case ZEND_FETCH_DIM_IS:
    case ZEND_FETCH_DIM_FUNC_ARG:
    case ZEND_FETCH_LIST_R:
    case ZEND_ASSIGN_DIM:
    case ZEND_ASSIGN_DIM_OP:
    case ZEND_ISSET_ISEMPTY_DIM_OBJ:
      return true;
    default:
      return false;
  }
}

bool accessesProperty(uint8_t opcode) {
  switch (opcode) {
    case ZEND_FETCH_OBJ_R:
    case ZEND_FETCH_OBJ_W:
    case ZEND_FETCH_OBJ_RW:
    case ZEND_FETCH_OBJ_IS:
    case ZEND_FETCH_OBJ_UNSET:
    case ZEND_FETCH_OBJ_FUNC_ARG:
    case ZEND_ASSIGN_OBJ:
    case ZEND_ASSIGN_OBJ_OP:
    case ZEND_PRE_INC_OBJ:
    case ZEND_PRE_DEC_OBJ:
    case ZEND_POST_INC_OBJ:
    case ZEND_POST_DEC_OBJ:
    case ZEND_ISSET_ISEMPTY_PROP_OBJ:
      return true;
    default:
      return false;
  }
}

// Ropes and the return addresses of `finally` are no zvals either.
bool holdsZvalFirst(uint8_t opcode) {
  return !takesClassFirst(opcode) && opcode != ZEND_ROPE_ADD && opcode != ZEND_ROPE_END &&
         opcode != ZEND_FAST_RET && opcode != ZEND_DISCARD_EXCEPTION;
}

// Whether the result's type is worth knowing, and cannot be had by looking ahead.
bool hasTellingResult(const zend_op& op) {
  if (!zend::resultOf(op).isSlot()) return false;
  return (op.opcode >= ZEND_ADD && op.opcode <= ZEND_DIV) || op.opcode == ZEND_FETCH_CONSTANT ||
         op.opcode == ZEND_FETCH_CLASS_CONSTANT || op.opcode == ZEND_FETCH_STATIC_PROP_R;
}

zend::Class peekClass(zend_execute_data& frame, zend::Operand operand, bool readable) {
  if (operand.isConstant()) return zend::findLoadedClass(Z_STR(operand.literal[1]));
  if (operand.isSlot()) return readable ? Z_CE_P(slotOf(frame, operand)) : nullptr;
  zend::Class scope = frame.func->common.scope;
  switch (operand.offset & ZEND_FETCH_CLASS_MASK) {
    case ZEND_FETCH_CLASS_SELF:
      return scope;
    case ZEND_FETCH_CLASS_PARENT:
      return scope != nullptr ? scope->parent : nullptr;
    default:
      return zend_get_called_scope(&frame);
  }
}

void addElement(OplineProfile& profile, const zval* element) {
  element != nullptr ? profile.element.add(*element) : profile.element.add(ir::types::Undef);
}

void notePosition(const zend_array& array, const zend_string* key, const zval* element,
                  OplineProfile& profile) {
  const auto* bucket = reinterpret_cast<const Bucket*>(element);
  const ptrdiff_t position = bucket - array.arData + 1;
  const bool steady = !HT_IS_PACKED(&array) && position < OplineProfile::kVariedPosition &&
                      bucket->key == key && (profile.position == 0 || profile.position == position);
  profile.position = steady ? position : OplineProfile::kVariedPosition;
}

void peekObjectsElement(const zend_object& object, const zval* key, OplineProfile& profile) {
  if (object.handlers != &std_object_handlers) profile.note(Saw::NoAccessor);
  if (object.ce != spl_ce_SplFixedArray || key == nullptr || Z_TYPE_P(key) != IS_LONG)
    return profile.note(Saw::Undeclared);
  profile.note(Saw::FixedArray);
  const zend::FixedArray& array = zend::fixedArrayOf(object);
  if (static_cast<zend_ulong>(Z_LVAL_P(key)) < array.size)
    profile.element.add(array.elements[Z_LVAL_P(key)]);
}

void peekElement(const zend_op& op, const zval* container, const zval* key,
                 OplineProfile& profile) {
  if (classOf(container) != nullptr) return peekObjectsElement(*Z_OBJ_P(container), key, profile);
  if (container == nullptr || key == nullptr || Z_TYPE_P(container) != IS_ARRAY) return;
  const zend_array* array = Z_ARR_P(container);
  if (Z_TYPE_P(key) == IS_LONG) addElement(profile, zend_hash_index_find(array, Z_LVAL_P(key)));
  if (Z_TYPE_P(key) != IS_STRING) return;
  const zval* element = zend_symtable_find(array, Z_STR_P(key));
  addElement(profile, element);
  if (element == nullptr || op.op2_type != IS_CONST) return;
  notePosition(*array, Z_STR_P(key), element, profile);
}

void peekDynamicProperty(const zend_op& op, const zend_object& object, zend_string* name,
                         OplineProfile& profile) {
  const zend_array* table = object.properties;
  const zval* element = table != nullptr ? zend_hash_find(table, name) : nullptr;
  const bool adds = object.ce == zend_standard_class_def &&
                    (op.opcode == ZEND_ASSIGN_OBJ || op.opcode == ZEND_FETCH_OBJ_W);
  addElement(profile, element == nullptr && adds ? &EG(uninitialized_zval) : element);
  if (element != nullptr) notePosition(*table, name, element, profile);
  if (adds && (element == nullptr || GC_REFCOUNT(table) > 1))
    profile.position = OplineProfile::kVariedPosition;
}

void peekProperty(zend_execute_data& frame, const zend_op& op, const zval& object, const zval* name,
                  OplineProfile& profile) {
  if (name == nullptr || Z_TYPE_P(name) != IS_STRING) return;
  const zend_property_info* property =
      zend::findAnyProperty(Z_OBJCE(object), Z_STR_P(name), frame.func->common.scope);
  if (property == nullptr || !zend::hasStandardHandlers(Z_OBJCE(object))) {
    profile.note(Saw::Undeclared);
    if (Z_OBJCE(object)->__set == nullptr) profile.note(Saw::NoAccessor);
    if (zend::isDynamicProperty(Z_OBJCE(object), Z_STR_P(name)))
      peekDynamicProperty(op, *Z_OBJ(object), Z_STR_P(name), profile);
    return;
  }
  if (zend::hasHooks(*property)) profile.note(Saw::Undeclared);
  if (!zend::isVirtual(*property)) profile.element.add(*OBJ_PROP(Z_OBJ(object), property->offset));
}

void peekStaticProperty(zend_execute_data& frame, zend::Class ce, const zval* name,
                        OplineProfile& profile) {
  if (ce == nullptr || name == nullptr || Z_TYPE_P(name) != IS_STRING) return;
  const zend_property_info* property =
      zend::findStaticProperty(ce, Z_STR_P(name), frame.func->common.scope);
  if (property != nullptr && CE_STATIC_MEMBERS(ce) != nullptr) {
    profile.element.add(CE_STATIC_MEMBERS(ce)[property->offset]);
  }
}

void peekNextElement(const zval& iterator, OplineProfile& profile) {
  if (Z_TYPE(iterator) != IS_ARRAY) return;
  const zend_array* array = Z_ARR(iterator);
  if (Z_FE_POS(iterator) < array->nNumUsed) {
    profile.element.add(*ZEND_HASH_ELEMENT(array, Z_FE_POS(iterator)));
  }
}

void peekUnpacked(const zval* list, OplineProfile& profile) {
  constexpr uint32_t kLongestPeeked = 16;
  const bool isShortList =
      list != nullptr && Z_TYPE_P(list) == IS_ARRAY &&
      Z_ARR_P(list)->nNumUsed == Z_ARR_P(list)->nNumOfElements &&
      Z_ARR_P(list)->nNumUsed <= (HT_IS_PACKED(Z_ARR_P(list)) ? kLongestPeeked : 0);
  const uint32_t count = isShortList ? Z_ARR_P(list)->nNumUsed : 0;
  const bool steady = isShortList && (profile.position == 0 || profile.position == count + 1);
  profile.position = steady ? count + 1 : OplineProfile::kVariedPosition;
  for (uint32_t index = 0; index < count; ++index)
    profile.element.add(Z_ARR_P(list)->arPacked[index]);
}

bool callsPlainMethod(const zend_execute_data& frame, const zend_op& op, zend::Class ce) {
  const zval* name = zend::op2(op).literal;
  const zend_function* method = name != nullptr && Z_TYPE_P(name) == IS_STRING
                                    ? zend::findMethod(ce, Z_STR(name[1]), frame.func->common.scope)
                                    : nullptr;
  return method != nullptr && (method->common.fn_flags & ZEND_ACC_STATIC) == 0 &&
         zend::isCalledPlainly(*method, op.extended_value) && recordOf(*method) != nullptr;
}

void peekMethod(const zend_execute_data& frame, const zend_op& op, const zend_object& object,
                OplineProfile& profile) {
  if (!zend::hasStandardHandlers(object.ce)) profile.note(Saw::Undeclared);
  if (profile.misses > 0 && !callsPlainMethod(frame, op, object.ce))
    profile.note(Saw::UnusualCallee);
  // The engine asks such a handler only when the site's class changes, so it must see every call.
  if (object.handlers->get_method == zend_std_get_method) return;
  profile.note(Saw::OwnMethodLookup);
  profile.misses = std::max<uint8_t>(profile.misses, 1);
}

// By a destructor, or by a built-in class's handler, either of which needs the VM's state.
bool isAboutToBeDestroyed(const zval* value) {
  zend::Class ce = classOf(value);
  return ce != nullptr && Z_REFCOUNT_P(value) == 1 &&
         (ce->destructor != nullptr ||
          (Z_OBJ_HT_P(value) != &std_object_handlers && ce != zend_ce_closure));
}

void peekLocals(zend_execute_data& frame, OplineProfile& profile) {
  constexpr int kPeekedLocals = 8;
  for (int local = 0; local < std::min(frame.func->op_array.last_var, kPeekedLocals); ++local) {
    if (isAboutToBeDestroyed(ZEND_CALL_VAR_NUM(&frame, local))) profile.note(Saw::Destructor);
  }
}

void recordLoop(zend_execute_data& frame, const zend_op_array& code, LoopProfile& loop,
                const zend_op* lastOpline) {
  const bool onBackEdge =
      lastOpline >= code.opcodes + loop.first && lastOpline <= code.opcodes + loop.last;
  if (!onBackEdge) ++loop.entries;
  const uint32_t count = std::min<uint32_t>(code.last_var, LoopProfile::kLocalLimit);
  for (uint32_t local = 0; local < count; ++local) {
    const zval& value = *ZEND_CALL_VAR_NUM(&frame, local);
    // An exit from compiled code may have been on either edge.
    if (onBackEdge || lastOpline == nullptr) loop.onBackEdge[local].add(value);
    if (!onBackEdge) loop.onEntry[local].add(value);
  }
}

}  // namespace

bool hasTargets(const zend_op_array& code, const zend_op& op) {
  if (op.opcode == ZEND_RECV || op.opcode == ZEND_RECV_INIT) {
    return ZEND_TYPE_IS_COMPLEX(code.arg_info[op.op1.num - 1].type);
  }
  return accessesProperty(op.opcode) || takesClassFirst(op.opcode) || takesClassSecond(op.opcode) ||
         zend::endsCall(op) || op.opcode == ZEND_INIT_METHOD_CALL ||
         op.opcode == ZEND_VERIFY_RETURN_TYPE || op.opcode == ZEND_INIT_DYNAMIC_CALL ||
         op.opcode == ZEND_INIT_USER_CALL;
}

void observe(const FunctionRecord& owner, zend_execute_data& frame, const zend_op& op,
             Readable readable, OplineProfile& profile) {
  const uint8_t opcode = op.opcode;
  const auto see = [&](bool valid, zend::Operand operand, Seen& seen) {
    const zval* value = valid || operand.isConstant() ? slotOf(frame, operand) : nullptr;
    if (value != nullptr) seen.add(*value);
    return contentOf(value);
  };
  const bool definesOp2 =
      (opcode == ZEND_FE_FETCH_R || opcode == ZEND_FE_FETCH_RW) && op.op2_type != IS_CV;
  const zval* first = see(readable.op1 && holdsZvalFirst(opcode), zend::op1(op), profile.op1);
  const zval* second =
      see(readable.op2 && !takesClassSecond(opcode) && !definesOp2, zend::op2(op), profile.op2);
  if (zend::hasOpData(op)) see(readable.data, zend::opData(op), profile.data);

  if (accessesElement(opcode)) {
    peekElement(op, first, second, profile);
  } else if (accessesProperty(opcode) || opcode == ZEND_INIT_METHOD_CALL) {
    if (op.op1_type == IS_UNUSED) first = &frame.This;
    addClass(owner, profile.targets, classOf(first));
    if (classOf(first) == nullptr) return;
    opcode == ZEND_INIT_METHOD_CALL ? peekMethod(frame, op, *Z_OBJ_P(first), profile)
                                    : peekProperty(frame, op, *first, second, profile);
  } else if (takesClassFirst(opcode)) {
    addClass(owner, profile.targets, peekClass(frame, zend::op1(op), readable.op1));
  } else if (accessesStaticProperty(opcode)) {
    zend::Class ce = peekClass(frame, zend::op2(op), readable.op2);
    addClass(owner, profile.targets, ce);
    peekStaticProperty(frame, ce, first, profile);
  } else if (opcode == ZEND_INSTANCEOF || opcode == ZEND_VERIFY_RETURN_TYPE) {
    addClass(owner, profile.targets, classOf(first));
  } else if (opcode == ZEND_INIT_DYNAMIC_CALL || opcode == ZEND_INIT_USER_CALL) {
    addClass(owner, profile.targets, classOf(second));
  } else if (zend::endsCall(op)) {
    if (readable.call && profile.targets != nullptr) {
      profile.targets->add(Target::of(*frame.call->func, owner));
    }
  } else if (opcode == ZEND_FETCH_R || opcode == ZEND_FETCH_IS ||
             opcode == ZEND_ISSET_ISEMPTY_VAR) {
    if (zend_string* name = zend::globalNamedBy(op))
      addElement(profile, zend_hash_find_ind(&EG(symbol_table), name));
  } else if (opcode == ZEND_FE_FETCH_R) {
    if (first != nullptr) peekNextElement(*first, profile);
  } else if (opcode == ZEND_SEND_UNPACK || opcode == ZEND_SEND_ARRAY) {
    peekUnpacked(first, profile);
  } else if (opcode == ZEND_CLONE) {
    if (op.op1_type == IS_UNUSED) first = &frame.This;
    if (classOf(first) != nullptr && !zend::isClonedByCopying(*Z_OBJ_P(first)))
      profile.note(Saw::Undeclared);
  } else if (opcode == ZEND_RETURN) {
    profile.note(frame.return_value != nullptr ? Saw::UsedResult : Saw::UnusedResult);
  } else if (opcode == ZEND_ASSIGN || opcode == ZEND_UNSET_CV || opcode == ZEND_FREE ||
             opcode == ZEND_FE_FREE) {
    if (isAboutToBeDestroyed(first)) profile.note(Saw::Destructor);
  }
}

void observeParameter(const FunctionRecord& owner, zend_execute_data& frame, const zend_op& receive,
                      OplineProfile& profile) {
  ++profile.count;
  if (receive.op1.num > ZEND_CALL_NUM_ARGS(&frame) || receive.opcode == ZEND_RECV_VARIADIC) {
    profile.op1.add(ir::types::Undef);
    return;
  }
  const zval* value = ZEND_CALL_VAR(&frame, receive.result.var);
  profile.op1.add(*value);
  addClass(owner, profile.targets, classOf(contentOf(value)));
}

void observeEntry(const FunctionRecord& owner, zend_execute_data& frame, FunctionProfile& profile) {
  addClass(owner, &profile.scopes, frame.func->common.scope);
  if (frame.func->common.scope == nullptr) profile.scopes.add(Target::noScope());
  if ((frame.func->common.fn_flags & ZEND_ACC_CLOSURE) != 0) profile.sawClosure = true;
  profile.mostArguments = std::max(profile.mostArguments.get(), ZEND_CALL_NUM_ARGS(&frame));
}

void record(const FunctionRecord& owner, FunctionProfile& profile, zend_execute_data& frame,
            const zend_op& op, const zend_op* lastOpline) {
  const zend_op_array& code = frame.func->op_array;
  const auto index = static_cast<uint32_t>(&op - code.opcodes);
  OplineProfile& own = profile.oplines[index];
  // The interpreter skips some of the oplines that receive, so they are all seen from the body.
  if (index == profile.bodyStart) {
    for (uint32_t receive = 0; receive < index; ++receive) {
      observeParameter(owner, frame, code.opcodes[receive], profile.oplines[receive]);
    }
  }
  if (index == profile.bodyStart || lastOpline == nullptr || own.count == 0)
    observeEntry(owner, frame, profile);
  if (lastOpline == &op - 1 && index > 0 && hasTellingResult(*lastOpline)) {
    profile.oplines[index - 1].element.add(*ZEND_CALL_VAR(&frame, lastOpline->result.var));
  }
  if (const LoopProfile* loop = profile.loops.empty() ? nullptr : loopAt(profile.loops, index))
    recordLoop(frame, code, const_cast<LoopProfile&>(*loop), lastOpline);
  if (++own.count == 1 && own.targets == nullptr && hasTargets(code, op)) {
    own.targets = owner.cache->allocate<Targets>();
  }
  if (op.opcode == ZEND_RETURN) peekLocals(frame, own);
  observe(owner, frame, op, {}, own);
}

}  // namespace tusk::profile
