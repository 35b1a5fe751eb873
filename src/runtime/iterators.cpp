#include "runtime/iterators.h"

#include "profile/function_record.h"
#include "runtime/calls.h"
#include "runtime/native_stack.h"

namespace tusk::runtime {
namespace {

// The code that resumes the generator, if that needs none of the engine's cases: it has started, is
// suspended outside any call's arguments, and takes no part in a `yield from`.
const void* plainResumeCode(const zend_generator& generator) {
  const zend_execute_data* frame = generator.execute_data;
  if (frame == nullptr || (generator.flags & ~ZEND_GENERATOR_AT_FIRST_YIELD) != 0 ||
      generator.node.parent != nullptr || generator.node.children != 0 ||
      generator.frozen_call_stack != nullptr || Z_ISUNDEF(generator.value) ||
      !Z_ISUNDEF(generator.values) || EG(active_fiber) != nullptr || !hasNativeRoom()) {
    return nullptr;
  }
  const profile::FunctionRecord* record = profile::recordOf(frame->func->op_array);
  if (record == nullptr || profile::hasStraySymbolTable(*frame)) return nullptr;
  const profile::Site* site =
      record->hookedSiteAt(frame->opline + zend::kResumeDistance - record->oplines);
  return site != nullptr && site->state == profile::SiteState::Compiled ? site->code : nullptr;
}

void resume(zend_generator& generator, const void* code) {
  zend_execute_data* caller = EG(current_execute_data);
  zend_execute_data* frame = generator.execute_data;
  generator.flags = ZEND_GENERATOR_CURRENTLY_RUNNING;
  frame->prev_execute_data = caller;
  frame->opline += zend::kResumeDistance;
  EG(current_execute_data) = frame;
  runUntilHalt(frame, code);
  generator.flags &= ~ZEND_GENERATOR_CURRENTLY_RUNNING;
  frame = generator.execute_data;
  if (frame != nullptr && frame->call != nullptr) [[unlikely]] {
    generator.frozen_call_stack = zend_generator_freeze_call_stack(frame);
  }
  EG(current_execute_data) = caller;
  if (EG(exception) != nullptr) [[unlikely]] {
    zend_generator_close(&generator, false);
    if (ZEND_USER_CODE(caller->func->type)) zend_rethrow_exception(caller);
  } else if (frame != nullptr && frame->opline[zend::kResumeDistance - 1].opcode == ZEND_YIELD_FROM)
      [[unlikely]] {
    zend_generator_resume(&generator);
  }
}

const zval* contentOf(const zval* value) { return Z_ISREF_P(value) ? Z_REFVAL_P(value) : value; }

const zval* readIterator(zend_object_iterator* iterator, zval* key, bool hasMoved) {
  const zend_object_iterator_funcs& functions = *iterator->funcs;
  if (EG(exception) != nullptr || (hasMoved && functions.valid(iterator) == FAILURE))
    return nullptr;
  const zval* value = functions.get_current_data(iterator);
  if (value == nullptr || EG(exception) != nullptr) return nullptr;
  if (key == nullptr) return contentOf(value);
  if (functions.get_current_key != nullptr) {
    functions.get_current_key(iterator, key);
  } else {
    ZVAL_LONG(key, static_cast<zend_long>(iterator->index));
  }
  return EG(exception) == nullptr ? contentOf(value) : nullptr;
}

}  // namespace

const zval* advanceIterator(zend_object_iterator* iterator, zval* key) {
  if (key != nullptr) ZVAL_UNDEF(key);
  // The engine has rewound the iterator and seen that it is valid.
  if (++iterator->index == 0) return readIterator(iterator, key, false);
  const bool isGenerator =
      Z_TYPE(iterator->data) == IS_OBJECT && Z_OBJCE(iterator->data) == zend_ce_generator;
  auto* generator = reinterpret_cast<zend_generator*>(Z_OBJ(iterator->data));
  const void* code = isGenerator ? plainResumeCode(*generator) : nullptr;
  if (code == nullptr) {
    iterator->funcs->move_forward(iterator);
    return readIterator(iterator, key, true);
  }
  resume(*generator, code);
  if (generator->execute_data == nullptr || generator->node.parent != nullptr ||
      Z_ISUNDEF(generator->value) || Z_ISUNDEF(generator->key)) [[unlikely]] {
    return readIterator(iterator, key, true);
  }
  if (key != nullptr) ZVAL_COPY_DEREF(key, &generator->key);
  return contentOf(&generator->value);
}

void assignFetched(zval* variable, const zval* value) {
  const bool isStrict = ZEND_CALL_USES_STRICT_TYPES(EG(current_execute_data));
  zend_assign_to_variable(variable, const_cast<zval*>(value), IS_CV, isStrict);
}

void ZEND_FASTCALL sendToGenerator(zend_execute_data* call, zval* result) {
  auto& generator = *reinterpret_cast<zend_generator*>(Z_OBJ(call->This));
  const void* code = plainResumeCode(generator);
  if (code == nullptr) return call->func->internal_function.handler(call, result);
  if (generator.send_target != nullptr) ZVAL_COPY(generator.send_target, ZEND_CALL_ARG(call, 1));
  resume(generator, code);
  zend_generator* innermost = zend_generator_get_current(&generator);
  if (generator.execute_data != nullptr) ZVAL_COPY_DEREF(result, &innermost->value);
}

}  // namespace tusk::runtime
