#include "runtime/iterators.h"

#include "profile/function_record.h"
#include "runtime/callbacks.h"
#include "runtime/calls.h"
#include "runtime/exit_token.h"
#include "runtime/native_stack.h"

namespace tusk::runtime {
namespace {

// The code that resumes the generator, if that needs none of the engine's cases: it has started, is
// suspended outside any call's arguments, and takes no part in a `yield from`.
[[gnu::always_inline]] inline const void* plainResumeCode(const zend_generator& generator) {
  const zend_execute_data* frame = generator.execute_data;
  if (frame == nullptr || (generator.flags & ~ZEND_GENERATOR_AT_FIRST_YIELD) != 0 ||
      generator.node.parent != nullptr || generator.node.children != 0 ||
      generator.frozen_call_stack != nullptr || Z_ISUNDEF(generator.value) ||
      !Z_ISUNDEF(generator.values) || EG(active_fiber) != nullptr || !hasNativeRoom()) {
    return nullptr;
  }
  if (zend::hasObservers() && !zend::isUnobserved(*frame->func)) return nullptr;
  const profile::FunctionRecord* record = profile::recordOf(frame->func->op_array);
  if (record == nullptr || profile::hasStraySymbolTable(*frame)) return nullptr;
  const profile::Site* site = record->siteWithStubAt(frame->opline[zend::kResumeDistance]);
  return site != nullptr && site->state == profile::SiteState::Compiled ? site->code : nullptr;
}

[[gnu::always_inline]] inline zend_execute_data* startResuming(zend_generator& generator) {
  zend_execute_data* frame = generator.execute_data;
  generator.flags = ZEND_GENERATOR_CURRENTLY_RUNNING;
  frame->prev_execute_data = std::exchange(EG(current_execute_data), frame);
  frame->opline += zend::kResumeDistance;
  return frame;
}

// After its code has returned this tag.
void endResuming(zend_generator& generator, zend_execute_data* caller, uint32_t tag) {
  if (tag != kTagHalt) interpretUntilHalt();
  generator.flags &= ~ZEND_GENERATOR_CURRENTLY_RUNNING;
  zend_execute_data* frame = generator.execute_data;
  if (frame != nullptr && frame->call != nullptr)
    generator.frozen_call_stack = zend_generator_freeze_call_stack(frame);
  EG(current_execute_data) = caller;
  if (EG(exception) != nullptr) {
    zend_generator_close(&generator, false);
    if (ZEND_USER_CODE(caller->func->type)) zend_rethrow_exception(caller);
  } else if (frame != nullptr &&
             frame->opline[zend::kResumeDistance - 1].opcode == ZEND_YIELD_FROM) {
    zend_generator_resume(&generator);
  }
}

zend_generator& generatorOf(const zend_object_iterator& iterator) {
  return *reinterpret_cast<zend_generator*>(Z_OBJ(iterator.data));
}

const zval* contentOf(const zval* value) { return Z_ISREF_P(value) ? Z_REFVAL_P(value) : value; }

[[gnu::noinline]] const zval* readIterator(zend_object_iterator* iterator, zval* key,
                                           bool hasMoved) {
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

bool walksUserIterator(const zend_object_iterator_funcs& functions) {
  return functions.move_forward == zend_user_it_move_forward &&
         reinterpret_cast<void*>(functions.valid) == reinterpret_cast<void*>(zend_user_it_valid) &&
         functions.get_current_data == zend_user_it_get_current_data &&
         functions.get_current_key == zend_user_it_get_current_key;
}

// The same steps as those four functions take.
[[gnu::noinline]] const zval* advanceUserIterator(zend_user_iterator& iterator, zval* key) {
  const zend_class_iterator_funcs& methods = *iterator.ce->iterator_funcs_ptr;
  zend_object* object = Z_OBJ(iterator.it.data);
  zval answer;
  i_zval_ptr_dtor(&iterator.value);
  ZVAL_UNDEF(&iterator.value);
  callMethod(methods.zf_next, object, &answer);
  i_zval_ptr_dtor(&answer);
  if (EG(exception) != nullptr) return nullptr;
  callMethod(methods.zf_valid, object, &answer);
  if (!takeTruth(answer)) return nullptr;
  if (Z_ISUNDEF(iterator.value)) callMethod(methods.zf_current, object, &iterator.value);
  if (key != nullptr && EG(exception) == nullptr) {
    callMethod(methods.zf_key, object, key);
    if (Z_ISREF_P(key)) zend_unwrap_reference(key);
  }
  return EG(exception) == nullptr ? contentOf(&iterator.value) : nullptr;
}

[[gnu::noinline]] const zval* advanceThroughEngine(zend_object_iterator* iterator, zval* key) {
  iterator->funcs->move_forward(iterator);
  return readIterator(iterator, key, true);
}

}  // namespace

const zval* advanceIterator(zend_object_iterator* iterator, zval* key, uint32_t callsDirectly) {
  if (key != nullptr) ZVAL_UNDEF(key);
  // The engine has rewound the iterator and seen that it is valid.
  if (++iterator->index == 0) return readIterator(iterator, key, false);
  return callsDirectly != 0 && walksUserIterator(*iterator->funcs)
             ? advanceUserIterator(*reinterpret_cast<zend_user_iterator*>(iterator), key)
             : advanceThroughEngine(iterator, key);
}

WordPair startGeneratorStep(zend_object_iterator* iterator) {
  const bool isGenerator =
      Z_TYPE(iterator->data) == IS_OBJECT && Z_OBJCE(iterator->data) == zend_ce_generator;
  const void* code =
      isGenerator && iterator->index + 1 != 0 ? plainResumeCode(generatorOf(*iterator)) : nullptr;
  if (code == nullptr) return {0, 0};
  ++iterator->index;
  return {reinterpret_cast<uint64_t>(code),
          reinterpret_cast<uint64_t>(startResuming(generatorOf(*iterator)))};
}

const zval* finishGeneratorStep(zend_object_iterator* iterator, zval* key,
                                zend_execute_data* caller, uint32_t tag) {
  if (key != nullptr) ZVAL_UNDEF(key);
  endResuming(generatorOf(*iterator), caller, tag);
  return readIterator(iterator, key, true);
}

void assignFetched(zval* variable, const zval* value) {
  const bool isStrict = ZEND_CALL_USES_STRICT_TYPES(EG(current_execute_data));
  zend_assign_to_variable(variable, const_cast<zval*>(value), IS_CV, isStrict);
}

void ZEND_FASTCALL sendToGenerator(zend_execute_data* call, zval* result) {
  auto& generator = *reinterpret_cast<zend_generator*>(Z_OBJ(call->This));
  const void* code = ZEND_CALL_NUM_ARGS(call) == 1 ? plainResumeCode(generator) : nullptr;
  if (code == nullptr) return call->func->internal_function.handler(call, result);
  if (generator.send_target != nullptr) ZVAL_COPY(generator.send_target, ZEND_CALL_ARG(call, 1));
  const WordPair returned = callCompiled(startResuming(generator), code);
  if (returned.first == kHasYielded) [[likely]] {
    generator.flags &= ~ZEND_GENERATOR_CURRENTLY_RUNNING;
    EG(current_execute_data) = call;
    ZVAL_COPY(result, &generator.value);
    return;
  }
  endResuming(generator, call, returned.second);
  zend_generator* innermost = zend_generator_get_current(&generator);
  if (generator.execute_data != nullptr) ZVAL_COPY_DEREF(result, &innermost->value);
}

}  // namespace tusk::runtime
