#include "runtime/array_callbacks.h"

#include "runtime/arrays.h"
#include "runtime/callbacks.h"
#include "runtime/thread.h"
#include "zend/comparators.h"

namespace tusk::runtime {
namespace {

// array_filter()'s modes.
constexpr zend_long kUsesBoth = 1;
constexpr zend_long kUsesKey = 2;

void callBuiltin(zend_execute_data* call, zval* result) {
  call->func->internal_function.handler(call, result);
}

// Null unless it is an array with elements.
zend_array* filledArray(const zval& value) {
  return Z_TYPE(value) == IS_ARRAY && Z_ARR(value)->nNumOfElements != 0 ? Z_ARR(value) : nullptr;
}

// Empty unless the value is a closure that is called plainly.
std::optional<Callback> closureIn(const zval& value, uint32_t argumentCount) {
  if (Z_TYPE(value) != IS_OBJECT || Z_OBJCE(value) != zend_ce_closure) return std::nullopt;
  auto& closure = *reinterpret_cast<zend::Closure*>(Z_OBJ(value));
  if (!zend::isCalledPlainly(closure.function, argumentCount)) return std::nullopt;
  return Callback{&closure.function,
                  Z_ISUNDEF(closure.boundThis) ? nullptr : Z_OBJ(closure.boundThis),
                  closure.calledScope};
}

[[gnu::always_inline]] inline void hold(zval& argument) {
  if (zend::kHoldsCallbackArguments) Z_TRY_ADDREF(argument);
}

[[gnu::always_inline]] inline void letGo(zval& argument) {
  if (zend::kHoldsCallbackArguments) i_zval_ptr_dtor(&argument);
}

zval keyOf(zend_string* name, zend_ulong index) {
  zval key;
  if (name != nullptr) {
    ZVAL_STR(&key, name);
  } else {
    ZVAL_LONG(&key, static_cast<zend_long>(index));
  }
  return key;
}

void ZEND_FASTCALL mapArray(zend_execute_data* call, zval* result) {
  if (ZEND_CALL_NUM_ARGS(call) != 2) return callBuiltin(call, result);
  const std::optional<Callback> callee = closureIn(*ZEND_CALL_ARG(call, 1), 1);
  zend_array* source = filledArray(*ZEND_CALL_ARG(call, 2));
  if (!callee || source == nullptr || (HT_IS_PACKED(source) && !HT_IS_WITHOUT_HOLES(source)))
    return callBuiltin(call, result);
  const bool isList = HT_IS_PACKED(source);
  zend_array* mapped = (isList ? newPackedArray : newHashArray)(source->nNumOfElements);
  ZVAL_ARR(result, mapped);
  ZEND_HASH_FOREACH_KEY_VAL(source, zend_ulong index, zend_string * name, zval * element) {
    zval argument = *element;
    zval value;
    hold(argument);
    const bool wasCalled = callee->call({&argument, 1}, &value);
    letGo(argument);
    if (!wasCalled || Z_ISUNDEF(value)) {
      zend_array_destroy(mapped);
      ZVAL_NULL(result);
      return;
    }
    if (isList) {
      ZVAL_COPY_VALUE(&mapped->arPacked[index], &value);
      mapped->nNextFreeElement = mapped->nNumOfElements = ++mapped->nNumUsed;
    } else if (name != nullptr) {
      _zend_hash_append(mapped, name, &value);
    } else {
      zend_hash_index_add_new(mapped, index, &value);
    }
  }
  ZEND_HASH_FOREACH_END();
}

void ZEND_FASTCALL filterArray(zend_execute_data* call, zval* result) {
  const uint32_t passed = ZEND_CALL_NUM_ARGS(call);
  if (passed != 2 && (passed != 3 || Z_TYPE_P(ZEND_CALL_ARG(call, 3)) != IS_LONG))
    return callBuiltin(call, result);
  const zend_long mode = passed == 3 ? Z_LVAL_P(ZEND_CALL_ARG(call, 3)) : 0;
  const uint32_t count = mode == kUsesBoth ? 2 : 1;
  zend_array* source = filledArray(*ZEND_CALL_ARG(call, 1));
  const std::optional<Callback> callee = closureIn(*ZEND_CALL_ARG(call, 2), count);
  if (!callee || source == nullptr || mode < 0 || mode > kUsesKey) return callBuiltin(call, result);
  zend_array* kept = newEmptyArray();
  ZVAL_ARR(result, kept);
  ZEND_HASH_FOREACH_KEY_VAL(source, zend_ulong index, zend_string * name, zval * element) {
    zval both[] = {*element, keyOf(name, index)};
    const std::span arguments{mode == kUsesKey ? &both[1] : both, count};
    zval answer;
    for (zval& argument : arguments) hold(argument);
    const bool wasCalled = callee->call(arguments, &answer);
    for (zval& argument : arguments) letGo(argument);
    if (!wasCalled || (zend::kFilterStopsAtException && EG(exception) != nullptr)) return;
    const bool keeps =
        Z_TYPE(answer) == IS_TRUE || (Z_TYPE(answer) > IS_TRUE && zend_is_true(&answer));
    i_zval_ptr_dtor(&answer);
    if (!keeps) continue;
    zval_add_ref(name != nullptr ? zend_hash_add_new(kept, name, element)
                                 : zend_hash_index_add_new(kept, index, element));
  }
  ZEND_HASH_FOREACH_END();
}

void ZEND_FASTCALL reduceArray(zend_execute_data* call, zval* result) {
  const uint32_t passed = ZEND_CALL_NUM_ARGS(call);
  if (passed != 2 && passed != 3) return callBuiltin(call, result);
  zend_array* source = filledArray(*ZEND_CALL_ARG(call, 1));
  const std::optional<Callback> callee = closureIn(*ZEND_CALL_ARG(call, 2), 2);
  if (!callee || source == nullptr) return callBuiltin(call, result);
  if (passed == 3) ZVAL_COPY(result, ZEND_CALL_ARG(call, 3));
  ZEND_HASH_FOREACH_VAL(source, zval * element) {
    zval arguments[] = {*result, *element};
    zval carry;
    hold(arguments[1]);
    const bool wasCalled = callee->call(arguments, &carry);
    letGo(arguments[1]);
    i_zval_ptr_dtor(&arguments[0]);
    if (!wasCalled || Z_ISUNDEF(carry)) {
      ZVAL_NULL(result);
      return;
    }
    ZVAL_COPY_VALUE(result, &carry);
  }
  ZEND_HASH_FOREACH_END();
}

void callClosure(zend_execute_data* call, std::span<zval> arguments, zval* result) {
  const std::optional<Callback> callee = closureIn(*ZEND_CALL_ARG(call, 1), arguments.size());
  if (!callee) return callBuiltin(call, result);
  zval value;
  if (callee->call(arguments, &value) && !Z_ISUNDEF(value)) ZVAL_COPY_VALUE(result, &value);
}

void ZEND_FASTCALL callWithArguments(zend_execute_data* call, zval* result) {
  if (ZEND_CALL_NUM_ARGS(call) == 0) return callBuiltin(call, result);
  callClosure(call, {ZEND_CALL_ARG(call, 2), ZEND_CALL_NUM_ARGS(call) - 1}, result);
}

void ZEND_FASTCALL callWithList(zend_execute_data* call, zval* result) {
  zend_array* list = ZEND_CALL_NUM_ARGS(call) == 2 ? filledArray(*ZEND_CALL_ARG(call, 2)) : nullptr;
  if (list == nullptr || !HT_IS_PACKED(list) || !HT_IS_WITHOUT_HOLES(list))
    return callBuiltin(call, result);
  callClosure(call, {list->arPacked, list->nNumUsed}, result);
}

template <bool ComparesKeys>
int compareBuckets(Bucket* left, Bucket* right) {
  const Callback* callee = thisThread->comparator;
  zval arguments[] = {ComparesKeys ? keyOf(left->key, left->h) : left->val,
                      ComparesKeys ? keyOf(right->key, right->h) : right->val};
  zval answer;
  hold(arguments[0]);
  hold(arguments[1]);
  const bool wasCalled = callee->call(arguments, &answer);
  letGo(arguments[1]);
  letGo(arguments[0]);
  zend_long order = 0;
  if (wasCalled && !Z_ISUNDEF(answer)) {
    order = zval_get_long(&answer);
    i_zval_ptr_dtor(&answer);
  }
  // The PHP code may have sorted too.
  thisThread->comparator = callee;
  if (order != 0) return order > 0 ? 1 : -1;
  return ZEND_THREEWAY_COMPARE(Z_EXTRA(left->val), Z_EXTRA(right->val));
}

// Patch releases differ in whether the sorted array becomes a root, and in whether one without
// other owners is sorted in place. So the first sorts are watched.
void learnFromEnginesSort(zend_execute_data* call, zval* result, const zval& variable) {
  const zend_array* source = Z_ARR(variable);
  const bool wasSole = GC_REFCOUNT(source) == 1;
  zend_gc_status before;
  zend_gc_status after;
  zend_gc_get_status(&before);
  callBuiltin(call, result);
  zend_gc_get_status(&after);
  if (EG(exception) == nullptr && !gc_protected() && before.runs == after.runs &&
      Z_TYPE(variable) == IS_ARRAY && Z_REFCOUNT(variable) == 1 && Z_ARR(variable) != source) {
    thisThread->sortsMakeRoots = GC_INFO(Z_ARR(variable)) != 0;
    thisThread->sortsAlwaysCopy |= wasSole;
  }
}

// Each sort lets an outer one warn once more of a boolean answer, by a flag that only it can reach.
void sortNothing(zend_execute_data* call, zval* result) {
  zval* argument = ZEND_CALL_ARG(call, 1);
  const zval reference = *argument;
  ZVAL_EMPTY_ARRAY(argument);
  callBuiltin(call, result);
  ZVAL_COPY_VALUE(argument, &reference);
}

template <bool ComparesKeys, bool Renumbers>
void ZEND_FASTCALL sortArray(zend_execute_data* call, zval* result) {
  constexpr uint32_t kFewestElements = 4;
  if (ZEND_CALL_NUM_ARGS(call) != 2 || !Z_ISREF_P(ZEND_CALL_ARG(call, 1)))
    return callBuiltin(call, result);
  zval* variable = Z_REFVAL_P(ZEND_CALL_ARG(call, 1));
  zend_array* source = filledArray(*variable);
  const std::optional<Callback> callee = closureIn(*ZEND_CALL_ARG(call, 2), 2);
  if (!callee || source == nullptr || source->nNumOfElements < kFewestElements ||
      !zend::neverReturnsBool(callee->code()))
    return callBuiltin(call, result);
  if (!thisThread->sortsMakeRoots || (GC_REFCOUNT(source) == 1 && !thisThread->sortsAlwaysCopy))
    return learnFromEnginesSort(call, result, *variable);
  sortNothing(call, result);
  zend_array* sorted = zend_array_dup(source);
  thisThread->comparator = &*callee;
  zend_hash_sort_ex(sorted, zend_sort, compareBuckets<ComparesKeys>, Renumbers);
  if (*thisThread->sortsMakeRoots)
    gc_check_possible_root(reinterpret_cast<zend_refcounted*>(sorted));
  zval old = *variable;
  ZVAL_ARR(variable, sorted);
  zval_ptr_dtor(&old);
}

constexpr StandIn kStandIns[] = {
    {"array_map", mapArray},
    {"array_filter", filterArray},
    {"array_reduce", reduceArray},
    {"call_user_func", callWithArguments},
    {"call_user_func_array", callWithList},
    {"usort", sortArray<false, true>},
    {"uasort", sortArray<false, false>},
    {"uksort", sortArray<true, false>},
};

}  // namespace

std::span<const StandIn> callbackStandIns() { return kStandIns; }

}  // namespace tusk::runtime
