#include "extension/script_arrays.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <span>

#include "zend/oplines.h"

namespace tusk::extension {
namespace {

std::mutex watching;
std::atomic<void (*)(const zend_op_array&)> noticeClosure;
std::atomic<zend_object_free_obj_t> freeClosure;

// Fails for an expression, which may have arrays anywhere in it.
bool collect(const zval& value, ConstantArrays& arrays) {
  if (Z_TYPE(value) == IS_CONSTANT_AST) {
    const zend_ast_kind kind = Z_ASTVAL(value)->kind;
    return kind == ZEND_AST_CONSTANT || kind == ZEND_AST_CLASS_CONST;
  }
  if (Z_TYPE_INFO(value) != IS_ARRAY_EX) return true;
  arrays.push_back(Z_ARR(value));
  const zval* element = nullptr;
  ZEND_HASH_FOREACH_VAL(Z_ARR(value), element) { collect(*element, arrays); }
  ZEND_HASH_FOREACH_END();
  return true;
}

bool collect(const zend_op& op, ConstantArrays& arrays) {
  const bool onlySearches = op.opcode == ZEND_IN_ARRAY || op.opcode == ZEND_SWITCH_LONG ||
                            op.opcode == ZEND_SWITCH_STRING || op.opcode == ZEND_MATCH;
  const zend::Operand first = zend::op1(op);
  const zend::Operand second = zend::op2(op);
  return (!first.isConstant() || collect(*first.literal, arrays)) &&
         (!second.isConstant() || onlySearches || collect(*second.literal, arrays));
}

// The engine releases these when the script ends, not when the closure does.
bool hasPlainStatics(const zend_op_array& code) {
  const zend_array* statics = code.static_variables;
  ConstantArrays arrays;
  return statics == nullptr ||
         std::ranges::all_of(
             std::span{statics->arData, statics->nNumUsed},
             [&](const Bucket& each) { return collect(each.val, arrays) && arrays.empty(); });
}

bool collectOwn(const zend_op_array& code, ConstantArrays& arrays) {
  return code.attributes == nullptr && hasPlainStatics(code) &&
         std::ranges::all_of(std::span{code.opcodes, code.last},
                             [&](const zend_op& op) { return collect(op, arrays); });
}

bool collectNested(const zend_op_array& code, ConstantArrays& arrays) {
  return std::ranges::all_of(zend::nestedIn(code), [&](const zend_op_array* nested) {
    return collectOwn(*nested, arrays) && collectNested(*nested, arrays);
  });
}

void noticeAndFree(zend_object* closure) {
  const zend_function* function = zend_get_closure_method_def(closure);
  if (function->type == ZEND_USER_FUNCTION) noticeClosure.load()(function->op_array);
  freeClosure.load()(closure);
}

// PHP 8.2 shows them only in an object. Later objects get the handles that they would have got.
zend_object_handlers& handlersOfClosures() {
  const zend_objects_store before = EG(objects_store);
  zend_object* sample = zend_ce_closure->create_object(zend_ce_closure);
  auto* handlers = const_cast<zend_object_handlers*>(sample->handlers);
  OBJ_RELEASE(sample);
  EG(objects_store).top = before.top;
  EG(objects_store).free_list_head = before.free_list_head;
  return *handlers;
}

}  // namespace

std::optional<ConstantArrays> arraysOfClosures(const zend_op_array& script) {
  ConstantArrays arrays;
  if (!collectOwn(script, arrays) || !arrays.empty() || !collectNested(script, arrays))
    return std::nullopt;
  return arrays;
}

bool areUntouched(const ConstantArrays& arrays) {
  return std::ranges::all_of(arrays, [](const zend_array* array) {
    return GC_REFCOUNT(array) == 1 && GC_INFO(array) == 0;
  });
}

void watchClosures(void (*notice)(const zend_op_array& code)) {
  zend_object_handlers& handlers = handlersOfClosures();
  const std::scoped_lock lock{watching};
  if (freeClosure.load() != nullptr && handlers.free_obj != freeClosure.load()) return;
  noticeClosure = notice;
  freeClosure = handlers.free_obj;
  std::atomic_ref{handlers.free_obj} = noticeAndFree;
}

}  // namespace tusk::extension
