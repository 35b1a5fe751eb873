#include "runtime/arrays.h"

#include <cstring>

namespace tusk::runtime {
namespace {

const zval kMissing{};

// Compares whole words, since the bytes of a string are padded to one.
[[gnu::no_sanitize_address]] inline bool haveSameBytes(const zend_string* left,
                                                       const zend_string* right) {
  const size_t length = ZSTR_LEN(left);
  if (length != ZSTR_LEN(right)) return false;
  for (size_t at = 0; at < length; at += 8) {
    uint64_t a = 0;
    uint64_t b = 0;
    std::memcpy(&a, ZSTR_VAL(left) + at, 8);
    std::memcpy(&b, ZSTR_VAL(right) + at, 8);
    if (a != b) return length - at < 8 && (a ^ b) << (64 - 8 * (length - at)) == 0;
  }
  return true;
}

inline zval* search(const zend_array* array, zend_string* string, zend_ulong hash) {
  for (uint32_t index = HT_HASH(array, hash | array->nTableMask); index != HT_INVALID_IDX;) {
    Bucket* bucket = HT_HASH_TO_BUCKET(array, index);
    if (bucket->key == string) return &bucket->val;
    if (bucket->h == hash && bucket->key != nullptr && haveSameBytes(bucket->key, string)) {
      return &bucket->val;
    }
    index = Z_NEXT(bucket->val);
  }
  return nullptr;
}

inline const zval* orMissing(const zval* element) {
  return element != nullptr ? element : &kMissing;
}

}  // namespace

const zval* missingElement() { return &kMissing; }

const zval* findIndex(const zend_array* array, zend_ulong index) {
  if (HT_IS_PACKED(array)) return index < array->nNumUsed ? &array->arPacked[index] : &kMissing;
  for (uint32_t next = HT_HASH(array, index | array->nTableMask); next != HT_INVALID_IDX;) {
    const Bucket* bucket = HT_HASH_TO_BUCKET(array, next);
    if (bucket->h == index && bucket->key == nullptr) return &bucket->val;
    next = Z_NEXT(bucket->val);
  }
  return &kMissing;
}

const zval* findName(const zend_array* array, zend_string* name) {
  return orMissing(search(array, name, ZSTR_H(name)));
}

const zval* findString(const zend_array* array, zend_string* string) {
  return orMissing(search(array, string, zend_string_hash_val(string)));
}

[[gnu::flatten]] const zval* findKey(const zend_array* array, zend_string* key) {
  zend_ulong index = 0;
  return ZEND_HANDLE_NUMERIC(key, index) ? findIndex(array, index) : findString(array, key);
}

zval* lookUpIndex(zend_array* array, zend_ulong index) {
  return zend_hash_index_lookup(array, index);
}

zval* lookUpName(zend_array* array, zend_string* name) {
  zval* element = search(array, name, ZSTR_H(name));
  return element != nullptr ? element : addNewName(array, name);
}

zval* lookUpKey(zend_array* array, zend_string* key) {
  zend_ulong index = 0;
  if (ZEND_HANDLE_NUMERIC(key, index)) return lookUpIndex(array, index);
  zend_string_hash_val(key);
  return lookUpName(array, key);
}

zval* appendElement(zend_array* array) {
  return zend_hash_next_index_insert(array, &EG(uninitialized_zval));
}

zval* addNewName(zend_array* array, zend_string* name) {
  if ((HT_FLAGS(array) & (HASH_FLAG_PACKED | HASH_FLAG_UNINITIALIZED)) != 0 ||
      array->nNumUsed >= array->nTableSize) {
    return zend_hash_add_new(array, name, &EG(uninitialized_zval));
  }
  return _zend_hash_append(array, name, &EG(uninitialized_zval));
}

zend_array* newEmptyArray() { return zend_new_array(0); }

zend_array* newPackedArray(uint32_t size) {
  if (size > HT_MIN_SIZE) {
    zend_array* array = zend_new_array(size);
    zend_hash_real_init_packed(array);
    return array;
  }
  auto* array = static_cast<zend_array*>(emalloc(sizeof(zend_array)));
  auto* hashPart = static_cast<uint32_t*>(emalloc(HT_PACKED_SIZE_EX(HT_MIN_SIZE, HT_MIN_MASK)));
  hashPart[0] = hashPart[1] = HT_INVALID_IDX;
  *array = {};
  GC_SET_REFCOUNT(array, 1);
  GC_TYPE_INFO(array) = GC_ARRAY;
  HT_FLAGS(array) = HASH_FLAG_PACKED | HASH_FLAG_STATIC_KEYS;
  array->nTableMask = HT_MIN_MASK;
  array->arPacked = reinterpret_cast<zval*>(hashPart + 2);
  array->nTableSize = HT_MIN_SIZE;
  array->nNextFreeElement = ZEND_LONG_MIN;
  array->pDestructor = ZVAL_PTR_DTOR;
  return array;
}

zend_array* newHashArray(uint32_t size) {
  zend_array* array = zend_new_array(size);
  zend_hash_real_init_mixed(array);
  return array;
}

zend_array* separateArray(zend_array* array) {
  zend_array* copy = zend_array_dup(array);
  GC_TRY_DELREF(array);
  return copy;
}

void removeElement(zend_array* array, zval* element) {
  ZVAL_NULL(element);
  HT_IS_PACKED(array) ? zend_hash_packed_del_val(array, element)
                      : zend_hash_del_bucket(array, reinterpret_cast<Bucket*>(element));
}

}  // namespace tusk::runtime
