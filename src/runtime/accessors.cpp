#include "runtime/accessors.h"

#include "runtime/callbacks.h"
#include "runtime/calls.h"
#include "zend/oplines.h"
#include "zend/property_hooks.h"

namespace tusk::runtime {
namespace {

// The bits of a property's guard.
constexpr uint32_t kInGetter = 1;
constexpr uint32_t kInSetter = 2;

// Behind any Indirect and reference. Null if it is undefined or unused.
[[gnu::always_inline]] inline zval* contentOf(zend_execute_data& frame, zend::Operand operand) {
  if (operand.isConstant()) return const_cast<zval*>(operand.literal);
  if (!operand.isSlot()) return nullptr;
  zval* value = ZEND_CALL_VAR(&frame, operand.offset);
  ZVAL_DEINDIRECT(value);
  ZVAL_DEREF(value);
  return Z_ISUNDEF_P(value) ? nullptr : value;
}

[[gnu::always_inline]] inline void freeOperand(zend_execute_data& frame, zend::Operand operand) {
  if (operand.isTemporary()) zval_ptr_dtor_nogc(ZEND_CALL_VAR(&frame, operand.offset));
}

// Without making it a root.
void letGoOf(zend_object* object) {
  if (GC_DELREF(object) == 0) zend_objects_store_del(object);
}

// The guard of a property that the object lacks, if that has none of these bits.
uint32_t* openGuard(zend_object* object, zend_string* name, void* const* cache, uint32_t bits) {
  if (cache[0] != object->ce ||
      !IS_DYNAMIC_PROPERTY_OFFSET(reinterpret_cast<uintptr_t>(cache[1])) ||
      object->properties != nullptr || zend::isLazy(*object))
    return nullptr;
  uint32_t* guard = zend_get_property_guard(object, name);
  return (*guard & bits) == 0 ? guard : nullptr;
}

// Only from code that is no hook itself, which always gets it.
zend_function* setHookFor(const zend_execute_data& frame, const zend_object& object,
                          void* const* cache) {
  if (cache[0] != object.ce || zend::propertyOfHook(frame.func->op_array) != nullptr)
    return nullptr;
  const zend_property_info* property = zend::cachedHookedProperty(cache);
  return property != nullptr && (property->flags & zend::kRestrictedWrite) == 0
             ? zend::hookOf(*property, zend::Hook::Set)
             : nullptr;
}

bool callSetter(zend_execute_data& frame, const zend_op& op, zend_object* object) {
  const zval* name = zend::op2(op).literal;
  const zval* value = contentOf(frame, zend::opData(op));
  if (name == nullptr || value == nullptr) return false;
  void* const* cache = &cacheSlot(*frame.func, op.extended_value);
  zval arguments[] = {*name, *value};
  zval ignored;
  if (zend_function* hook = setHookFor(frame, *object, cache)) {
    GC_ADDREF(object);
    callMethod(hook, object, &ignored, {&arguments[1], 1});
    i_zval_ptr_dtor(&ignored);
  } else {
    uint32_t* guard =
        object->ce->__set != nullptr ? openGuard(object, Z_STR_P(name), cache, kInSetter) : nullptr;
    if (guard == nullptr) return false;
    GC_ADDREF(object);
    *guard |= kInSetter;
    callMethod(object->ce->__set, object, &ignored, arguments);
    i_zval_ptr_dtor(&ignored);
    *guard &= ~kInSetter;
  }
  OBJ_RELEASE(object);
  freeOperand(frame, zend::opData(op));
  return true;
}

// The key is held, as is the object, in each of these three.
void readOffset(zend_object* object, zval key, bool asksFirst, zval* result) {
  const zend_class_arrayaccess_funcs& methods = *object->ce->arrayaccess_funcs_ptr;
  if (asksFirst) callMethod(methods.zf_offsetexists, object, result, {&key, 1});
  const bool exists = !asksFirst || i_zend_is_true(result);
  if (exists) {
    if (asksFirst) i_zval_ptr_dtor(result);
    callMethod(methods.zf_offsetget, object, result, {&key, 1});
  }
  OBJ_RELEASE(object);
  i_zval_ptr_dtor(&key);
  if (!exists) i_zval_ptr_dtor(result);
  if (!exists || Z_ISUNDEF_P(result)) ZVAL_NULL(result);
  if (Z_ISREF_P(result)) zend_unwrap_reference(result);
}

void writeOffset(zend_object* object, zval key, const zval& value) {
  zval arguments[] = {key, value};
  zval ignored;
  callMethod(object->ce->arrayaccess_funcs_ptr->zf_offsetset, object, &ignored, arguments);
  i_zval_ptr_dtor(&ignored);
  OBJ_RELEASE(object);
  i_zval_ptr_dtor(&key);
}

bool hasOffset(zend_object* object, zval key, bool mustBeTrue) {
  const zend_class_arrayaccess_funcs& methods = *object->ce->arrayaccess_funcs_ptr;
  zval answer;
  callMethod(methods.zf_offsetexists, object, &answer, {&key, 1});
  bool has = takeTruth(answer);
  if (mustBeTrue && has && EG(exception) == nullptr) {
    callMethod(methods.zf_offsetget, object, &answer, {&key, 1});
    has = takeTruth(answer);
  }
  OBJ_RELEASE(object);
  i_zval_ptr_dtor(&key);
  return has;
}

// Returns the answer, if the opline is a test. Empty if it has done nothing.
std::optional<bool> accessOffset(zend_execute_data& frame, const zend_op& op, zend_object* object) {
  const bool writes = op.opcode == ZEND_ASSIGN_DIM;
  const zval* key =
      op.op2_type == IS_UNUSED ? &EG(uninitialized_zval) : contentOf(frame, zend::op2(op));
  const zval* value = writes ? contentOf(frame, zend::opData(op)) : nullptr;
  if (object->ce->arrayaccess_funcs_ptr == nullptr || key == nullptr ||
      (writes && value == nullptr))
    return std::nullopt;
  // A literal that looks like an integer is followed by its first form.
  if (op.op2_type == IS_CONST && Z_EXTRA_P(key) == ZEND_EXTRA_VALUE) ++key;
  zval held;
  ZVAL_COPY(&held, key);
  GC_ADDREF(object);
  if (op.opcode == ZEND_ISSET_ISEMPTY_DIM_OBJ) {
    const bool asksIfEmpty = (op.extended_value & ZEND_ISEMPTY) != 0;
    return hasOffset(object, held, asksIfEmpty) != asksIfEmpty;
  }
  GC_ADDREF(object);
  if (writes) {
    writeOffset(object, held, *value);
    freeOperand(frame, zend::opData(op));
  } else {
    readOffset(object, held, op.opcode == ZEND_FETCH_DIM_IS, ZEND_CALL_VAR(&frame, op.result.var));
  }
  letGoOf(object);
  return false;
}

const zend_op* finishTest(zend_execute_data& frame, const zend_op& op, bool answer) {
  if (!zend::isSmartBranch(op)) {
    ZVAL_BOOL(ZEND_CALL_VAR(&frame, op.result.var), answer);
    return &op + 1;
  }
  const bool jumps = answer == ((op.result_type & IS_SMART_BRANCH_JMPNZ) != 0);
  return jumps ? OP_JMP_ADDR(&op + 1, (&op)[1].op2) : &op + 2;
}

}  // namespace

bool mayCallAccessor(const zend_op& op) {
  if (op.opcode == ZEND_ASSIGN_DIM || op.opcode == ZEND_ASSIGN_OBJ)
    return op.result_type == IS_UNUSED;
  return op.opcode == ZEND_FETCH_DIM_R || op.opcode == ZEND_FETCH_DIM_IS ||
         op.opcode == ZEND_ISSET_ISEMPTY_DIM_OBJ;
}

const zend_op* callAccessor(zend_execute_data* frame, const zend_op* op, const void* handler) {
  const zval* container =
      op->op1_type == IS_UNUSED ? &frame->This : contentOf(*frame, zend::op1(*op));
  if (container == nullptr || Z_TYPE_P(container) != IS_OBJECT ||
      Z_OBJ_HT_P(container) != &std_object_handlers)
    return interpretOne(frame, op, handler);
  std::optional<bool> answer;
  if (op->opcode != ZEND_ASSIGN_OBJ) {
    answer = accessOffset(*frame, *op, Z_OBJ_P(container));
  } else if (callSetter(*frame, *op, Z_OBJ_P(container))) {
    answer = false;
  }
  if (!answer) return interpretOne(frame, op, handler);
  freeOperand(*frame, zend::op2(*op));
  freeOperand(*frame, zend::op1(*op));
  if (EG(exception) != nullptr) return frame->opline;
  if (op->opcode == ZEND_ISSET_ISEMPTY_DIM_OBJ) return finishTest(*frame, *op, *answer);
  return op + (op->opcode == ZEND_ASSIGN_DIM || op->opcode == ZEND_ASSIGN_OBJ ? 2 : 1);
}

bool callGetter(zend_object* object, zend_string* name, void* const* cache, zval* result) {
  if (object->handlers != &std_object_handlers || object->ce->__get == nullptr) return false;
  uint32_t* guard = openGuard(object, name, cache, kInGetter);
  if (guard == nullptr) return false;
  zval argument;
  ZVAL_STR(&argument, name);
  GC_ADDREF(object);
  *guard |= kInGetter;
  callMethod(object->ce->__get, object, result, {&argument, 1});
  *guard &= ~kInGetter;
  OBJ_RELEASE(object);
  return true;
}

}  // namespace tusk::runtime
