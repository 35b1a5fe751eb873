#include "runtime/array_builtins.h"

#include "runtime/arrays.h"
#include "runtime/new_strings.h"
#include "runtime/values.h"

namespace tusk::runtime {
namespace {

bool isHole(const zend_array* array, uint32_t position) {
  return Z_ISUNDEF_P(ZEND_HASH_ELEMENT(array, position));
}

uint32_t skipHoles(const zend_array* array, uint32_t position) {
  while (position < array->nNumUsed && isHole(array, position)) ++position;
  return position;
}

backend::WordPair keyAt(const zend_array* array, uint32_t position) {
  if (position >= array->nNumUsed) return {0, IS_NULL};
  if (HT_IS_PACKED(array)) return {position, IS_LONG};
  const Bucket& bucket = array->arData[position];
  if (bucket.key == nullptr) return {bucket.h, IS_LONG};
  return ownedString(zend_string_copy(bucket.key));
}

bool isFilledHash(const zval& value) {
  return Z_TYPE(value) == IS_ARRAY && !HT_IS_PACKED(Z_ARR(value)) &&
         Z_ARR(value)->nNumOfElements != 0 && Z_ARR(value)->nNumOfElements < HT_MAX_SIZE / 2;
}

template <bool MayReplace>
[[gnu::always_inline]] inline void addAll(zend_array* merged, const zend_array* source) {
  for (Bucket& bucket : std::span{source->arData, source->nNumUsed}) {
    zval* element = &bucket.val;
    if (Z_ISUNDEF_P(element)) continue;
    if (Z_ISREF_P(element) && Z_REFCOUNT_P(element) == 1) element = Z_REFVAL_P(element);
    Z_TRY_ADDREF_P(element);
    if (bucket.key == nullptr) {
      zend_hash_next_index_insert_new(merged, element);
    } else if (MayReplace && findName(merged, bucket.key) != missingElement()) {
      zend_hash_update(merged, bucket.key, element);
    } else {
      _zend_hash_append(merged, bucket.key, element);
    }
  }
}

}  // namespace

backend::WordPair currentElement(const zend_array* array) {
  const uint32_t position = skipHoles(array, array->nInternalPointer);
  if (position >= array->nNumUsed) return {0, IS_FALSE};
  zval element;
  ZVAL_COPY_DEREF(&element, ZEND_HASH_ELEMENT(array, position));
  return {static_cast<uint64_t>(Z_LVAL(element)), Z_TYPE_INFO(element)};
}

backend::WordPair currentKey(const zend_array* array) {
  return keyAt(array, skipHoles(array, array->nInternalPointer));
}

backend::WordPair firstKey(const zend_array* array) { return keyAt(array, skipHoles(array, 0)); }

backend::WordPair lastKey(const zend_array* array) {
  uint32_t end = array->nNumUsed;
  while (end > 0 && isHole(array, end - 1)) --end;
  return keyAt(array, end > 0 ? end - 1 : array->nNumUsed);
}

uintptr_t containsString(const zend_array* array, zend_string* needle) {
  zval* element = nullptr;
  ZEND_HASH_FOREACH_VAL(const_cast<zend_array*>(array), element) {
    if (Z_TYPE_P(element) != IS_STRING) return kUndecided;
    if (zend_fast_equal_strings(needle, Z_STR_P(element))) return 1;
  }
  ZEND_HASH_FOREACH_END();
  return 0;
}

[[gnu::flatten]] void ZEND_FASTCALL mergeArrays(zend_execute_data* call, zval* result) {
  const zval* arguments = ZEND_CALL_ARG(call, 1);
  if (ZEND_CALL_NUM_ARGS(call) != 2 || !isFilledHash(arguments[0]) || !isFilledHash(arguments[1]))
    return call->func->internal_function.handler(call, result);
  const zend_array* first = Z_ARR(arguments[0]);
  const zend_array* second = Z_ARR(arguments[1]);
  ZVAL_ARR(result, newHashArray(first->nNumOfElements + second->nNumOfElements));
  addAll<false>(Z_ARR_P(result), first);
  addAll<true>(Z_ARR_P(result), second);
}

}  // namespace tusk::runtime
