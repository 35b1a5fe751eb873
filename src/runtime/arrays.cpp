#include "runtime/arrays.h"

#include <cstring>

#include "zend/heap.h"
#include "zend/string_hash.h"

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

[[gnu::always_inline]] inline zval* search(const zend_array* array, zend_string* string,
                                           zend_ulong hash) {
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

[[gnu::always_inline]] inline zend_array* allocateEmpty(zend_long nextIndex) {
  auto* array = zend::allocate<zend_array>();
  *array = zend_empty_array;
  GC_SET_REFCOUNT(array, 1);
  GC_TYPE_INFO(array) = GC_ARRAY;
  array->nNextFreeElement = nextIndex;
  return array;
}

bool lacksSmallTable(const zend_array* array) {
  return !HT_IS_INITIALIZED(array) && array->nTableSize == HT_MIN_SIZE;
}

// These give such an array its table.
template <uint32_t Mask, size_t Bytes, uint8_t Flags>
[[gnu::always_inline]] inline void makeTable(zend_array* array) {
  auto* table = zend::allocate<char>(Bytes);
  std::memset(table, 0xff, HT_HASH_SIZE(Mask));
  array->nTableMask = Mask;
  array->arData = reinterpret_cast<Bucket*>(table + HT_HASH_SIZE(Mask));
  array->u.v.flags = Flags | HASH_FLAG_STATIC_KEYS;
}

[[gnu::always_inline]] inline void makeSmallList(zend_array* array) {
  makeTable<HT_MIN_MASK, HT_PACKED_SIZE_EX(HT_MIN_SIZE, HT_MIN_MASK), HASH_FLAG_PACKED>(array);
}

[[gnu::always_inline]] inline void makeSmallHash(zend_array* array) {
  constexpr uint32_t kMask = HT_SIZE_TO_MASK(HT_MIN_SIZE);
  makeTable<kMask, HT_SIZE_EX(HT_MIN_SIZE, kMask), 0>(array);
}

backend::WordPair withTable(zend_array* array) {
  return {reinterpret_cast<uint64_t>(array), reinterpret_cast<uint64_t>(array->arData)};
}

// For a list that has room for one more element, which is null.
zval* extendList(zend_array* array) {
  zval* element = &array->arPacked[array->nNumUsed];
  array->nNextFreeElement = ++array->nNumUsed;
  ++array->nNumOfElements;
  ZVAL_NULL(element);
  return element;
}

// What this leaves out takes a call, for which the usual case would have to save registers.
bool isSurelyName(const zend_string* key) { return ZSTR_H(key) != 0 && ZSTR_VAL(key)[0] > '9'; }

[[gnu::noinline, gnu::flatten]] const zval* findAnyKey(const zend_array* array, zend_string* key) {
  zend_ulong index = 0;
  return ZEND_HANDLE_NUMERIC(key, index) ? findIndex(array, index) : findString(array, key);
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
  return orMissing(search(array, string, zend::hashOf(string)));
}

const zval* findKey(const zend_array* array, zend_string* key) {
  return isSurelyName(key) ? orMissing(search(array, key, ZSTR_H(key))) : findAnyKey(array, key);
}

zval* lookUpIndex(zend_array* array, zend_ulong index) {
  if (HT_IS_PACKED(array) && index == array->nNumUsed && index < array->nTableSize)
    return extendList(array);
  return zend_hash_index_lookup(array, index);
}

[[gnu::flatten]] zval* lookUpName(zend_array* array, zend_string* name) {
  zval* element = search(array, name, ZSTR_H(name));
  return element != nullptr ? element : addNewName(array, name);
}

zval* lookUpKey(zend_array* array, zend_string* key) {
  zend_ulong index = 0;
  if (ZEND_HANDLE_NUMERIC(key, index)) return lookUpIndex(array, index);
  zend::hashOf(key);
  return lookUpName(array, key);
}

zval* appendElement(zend_array* array) {
  const zend_long next = array->nNextFreeElement;
  if (lacksSmallTable(array) && (next == 0 || next == ZEND_LONG_MIN)) {
    makeSmallList(array);
    return extendList(array);
  }
  return zend_hash_next_index_insert(array, &EG(uninitialized_zval));
}

zval* addNewName(zend_array* array, zend_string* name) {
  if (lacksSmallTable(array)) makeSmallHash(array);
  if ((HT_FLAGS(array) & (HASH_FLAG_PACKED | HASH_FLAG_UNINITIALIZED)) != 0 ||
      array->nNumUsed >= array->nTableSize) {
    return zend_hash_add_new(array, name, &EG(uninitialized_zval));
  }
  return _zend_hash_append(array, name, &EG(uninitialized_zval));
}

zend_array* newEmptyArray() { return allocateEmpty(ZEND_LONG_MIN); }

zend_array* newPackedArray(uint32_t size) {
  zend_array* array = size > HT_MIN_SIZE ? zend_new_array(size) : allocateEmpty(ZEND_LONG_MIN);
  size > HT_MIN_SIZE ? zend_hash_real_init_packed(array) : makeSmallList(array);
  return array;
}

zend_array* newHashArray(uint32_t size) {
  zend_array* array = size > HT_MIN_SIZE ? zend_new_array(size) : allocateEmpty(ZEND_LONG_MIN);
  size > HT_MIN_SIZE ? zend_hash_real_init_mixed(array) : makeSmallHash(array);
  return array;
}

[[gnu::flatten]] backend::WordPair newList(uint32_t size) {
  return withTable(newPackedArray(size));
}

[[gnu::flatten]] backend::WordPair newRecord(zend_string* first, zend_string* second,
                                             zend_string* third, zend_string* fourth,
                                             zend_string* fifth, zend_string* sixth) {
  zend_array* array = newHashArray(HT_MIN_SIZE);
  Bucket* buckets = array->arData;
  uint32_t count = 0;
  const auto add = [&](zend_string* name) {
    if (name == nullptr) return false;
    Bucket& bucket = buckets[count];
    bucket.key = name;
    bucket.h = ZSTR_H(name);
    ZVAL_NULL(&bucket.val);
    Z_NEXT(bucket.val) =
        std::exchange(HT_HASH_EX(buckets, bucket.h | HT_SIZE_TO_MASK(HT_MIN_SIZE)), count++);
    return true;
  };
  std::ignore = add(first) && add(second) && add(third) && add(fourth) && add(fifth) && add(sixth);
  array->nNumUsed = array->nNumOfElements = count;
  return withTable(array);
}

zend_array* separateArray(zend_array* array) {
  zend_array* copy =
      array->nNumOfElements == 0 ? allocateEmpty(array->nNextFreeElement) : zend_array_dup(array);
  GC_TRY_DELREF(array);
  return copy;
}

zend_array* uniteArrays(zend_array* left, zend_array* right) {
  zend_array* united = zend_array_dup(left);
  zend_hash_merge(united, right, zval_add_ref, false);
  return united;
}

void removeElement(zend_array* array, zval* element) {
  ZVAL_NULL(element);
  HT_IS_PACKED(array) ? zend_hash_packed_del_val(array, element)
                      : zend_hash_del_bucket(array, reinterpret_cast<Bucket*>(element));
}

}  // namespace tusk::runtime
