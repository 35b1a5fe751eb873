#include "runtime/release.h"

#include <algorithm>
#include <span>
#include <utility>

#include "runtime/native_stack.h"
#include "zend/collector.h"
#include "zend/heap.h"

namespace tusk::runtime {
namespace {

int (*collectCycles)() = nullptr;

int collectCyclesVisibly() {
  if (LazySync* sync = std::exchange(thisThread->syncForCollector, nullptr)) sync->makeVisible();
  return collectCycles();
}

[[gnu::noinline]] void offerThroughEngine(zend_refcounted* counted, LazySync& sync) {
  thisThread->syncForCollector = &sync;
  gc_possible_root(counted);
  thisThread->syncForCollector = nullptr;
}

[[gnu::always_inline]] inline void offerToCollector(zend_refcounted* counted, LazySync& sync) {
  if (GC_TYPE_INFO(counted) == GC_REFERENCE) {
    const zval* content = &reinterpret_cast<zend_reference*>(counted)->val;
    if (!Z_COLLECTABLE_P(content)) return;
    counted = Z_COUNTED_P(content);
  }
  if (GC_MAY_LEAK(counted) && !zend::tryToAddRoot(counted)) offerThroughEngine(counted, sync);
}

// The engine takes less native stack for each level of a deep value, so each of these leaves the
// rest to it where there is no room.
void destroyArray(zend_array* array, LazySync& sync);
void destroyObject(zend_object* object, LazySync& sync);
void destroyOther(zend_refcounted* counted, LazySync& sync);
void destroyInEngine(void* counted, LazySync& sync);

[[gnu::always_inline]] inline void destroy(zend_refcounted* counted, uint8_t type, LazySync& sync) {
  if (type == IS_OBJECT) return destroyObject(reinterpret_cast<zend_object*>(counted), sync);
  if (type == IS_ARRAY) return destroyArray(reinterpret_cast<zend_array*>(counted), sync);
  type == IS_STRING ? zend::deallocate(counted) : destroyOther(counted, sync);
}

[[gnu::always_inline]] inline void releaseCounted(const zval& value, LazySync& sync) {
  zend_refcounted* counted = Z_COUNTED(value);
  if (GC_DELREF(counted) == 0) {
    destroy(counted, Z_TYPE(value), sync);
  } else if (Z_TYPE(value) != IS_STRING) {
    offerToCollector(counted, sync);
  }
}

[[gnu::always_inline]] inline void release(const zval& value, LazySync& sync) {
  if (Z_REFCOUNTED(value)) releaseCounted(value, sync);
}

bool isOrdinary(const zend_array& array) {
  return GC_TYPE(&array) == IS_ARRAY && array.pDestructor == ZVAL_PTR_DTOR &&
         !HT_HAS_ITERATORS(&array);
}

// Roughly: a list of numbers is passed over four at a time.
[[gnu::always_inline]] inline std::span<const zval> fromFirstCounted(std::span<const zval> rest) {
  while (rest.size() >= 4 && !Z_TYPE_INFO_REFCOUNTED(Z_TYPE_INFO(rest[0]) | Z_TYPE_INFO(rest[1]) |
                                                     Z_TYPE_INFO(rest[2]) | Z_TYPE_INFO(rest[3])))
    rest = rest.subspan(4);
  return rest;
}

void destroyArray(zend_array* array, LazySync& sync) {
  if (!isOrdinary(*array) || !hasNativeRoom()) [[unlikely]] {
    return destroyInEngine(array, sync);
  }
  zend::removeRoot(reinterpret_cast<zend_refcounted*>(array));
  GC_TYPE_INFO(array) = GC_NULL;
  if (HT_IS_PACKED(array)) {
    for (const zval& element : fromFirstCounted({array->arPacked, array->nNumUsed}))
      release(element, sync);
  } else {
    for (const Bucket& bucket : std::span{array->arData, array->nNumUsed}) {
      if (Z_TYPE(bucket.val) == IS_UNDEF) continue;
      release(bucket.val, sync);
      if (bucket.key != nullptr) zend::releaseString(bucket.key);
    }
  }
  if (HT_IS_INITIALIZED(array)) zend::deallocate(HT_GET_DATA_ADDR(array));
  zend::deallocate(array);
}

// Whether freeing the object does no more than release its properties.
bool isOrdinary(const zend_object& object) {
  constexpr uint32_t kUnusual = IS_OBJ_WEAKLY_REFERENCED | IS_OBJ_FREE_CALLED;
  return object.handlers == &std_object_handlers && (GC_FLAGS(&object) & kUnusual) == 0 &&
         GC_TYPE(&object) == IS_OBJECT && object.ce->destructor == nullptr && !zend::isLazy(object);
}

// Unlike an array, such a table is never offered to the collector.
[[gnu::noinline]] void releaseTable(zend_array* table, LazySync& sync) {
  if ((GC_FLAGS(table) & IS_ARRAY_IMMUTABLE) == 0 && GC_DELREF(table) == 0 &&
      GC_TYPE(table) != IS_NULL)
    destroyArray(table, sync);
}

[[gnu::noinline]] void unbindFromType(zend_object* object, zval* property) {
  if (zend_property_info* info = zend_get_typed_property_info_for_slot(object, property))
    ZEND_REF_DEL_TYPE_SOURCE(Z_REF_P(property), info);
}

void destroyObject(zend_object* object, LazySync& sync) {
  if (!isOrdinary(*object) || !hasNativeRoom()) [[unlikely]] {
    return destroyInEngine(object, sync);
  }
  zval* end = object->properties_table + object->ce->default_properties_count;
  // An object with magic accessors keeps their guards behind its properties: a name, or a table.
  if ((object->ce->ce_flags & ZEND_ACC_USE_GUARDS) != 0) {
    if (Z_TYPE_P(end) == IS_ARRAY) return destroyInEngine(object, sync);
    ++end;
  }
  zend_objects_store& store = EG(objects_store);
  store.object_buckets[object->handle] = SET_OBJ_INVALID(object);
  GC_ADD_FLAGS(object, IS_OBJ_DESTRUCTOR_CALLED | IS_OBJ_FREE_CALLED);
  GC_SET_REFCOUNT(object, 1);
  if (object->properties != nullptr) releaseTable(object->properties, sync);
  for (zval* property = object->properties_table; property != end; ++property) {
    if (!Z_REFCOUNTED_P(property)) continue;
    if (Z_ISREF_P(property) && ZEND_REF_HAS_TYPE_SOURCES(Z_REF_P(property))) [[unlikely]] {
      unbindFromType(object, property);
    }
    releaseCounted(*property, sync);
  }
  zend::removeRoot(reinterpret_cast<zend_refcounted*>(object));
  const uint32_t handle = object->handle;
  SET_OBJ_BUCKET_NUMBER(store.object_buckets[handle], store.free_list_head);
  store.free_list_head = static_cast<int>(handle);
  zend::deallocate(object);
}

// Whether all that the closure holds outlives it, but for strings.
bool diesAlone(const zend::Closure& closure) {
  const zend_op_array& code = closure.function.op_array;
  if (code.type != ZEND_USER_FUNCTION || (code.fn_flags & ZEND_ACC_FAKE_CLOSURE) != 0 ||
      (GC_FLAGS(&closure.object) & IS_OBJ_WEAKLY_REFERENCED) != 0 ||
      closure.object.properties != nullptr || (code.refcount != nullptr && *code.refcount == 1))
    return false;
  const zend_array* variables =
      code.static_variables != nullptr ? code.static_variables : &zend_empty_array;
  // It may hold one value many times.
  const uint32_t mostCounts = variables->nNumUsed + (Z_ISUNDEF(closure.boundThis) ? 0 : 1);
  const auto survives = [&](const zval& value) {
    return !Z_REFCOUNTED(value) || Z_TYPE(value) == IS_STRING || Z_REFCOUNT(value) > mostCounts;
  };
  return survives(closure.boundThis) &&
         std::ranges::all_of(std::span{variables->arData, variables->nNumUsed}, survives,
                             &Bucket::val);
}

[[gnu::noinline]] void destroyInEngine(void* value, LazySync& sync) {
  auto* counted = static_cast<zend_refcounted*>(value);
  if (GC_TYPE(counted) == IS_OBJECT &&
      reinterpret_cast<zend_object*>(counted)->ce == zend_ce_closure &&
      diesAlone(*reinterpret_cast<zend::Closure*>(counted))) {
    thisThread->syncForCollector = &sync;
    rc_dtor_func(counted);
    thisThread->syncForCollector = nullptr;
    return;
  }
  sync.makeVisible();
  rc_dtor_func(counted);
}

void destroyOther(zend_refcounted* counted, LazySync& sync) {
  if (GC_TYPE(counted) != IS_REFERENCE || !hasNativeRoom()) return destroyInEngine(counted, sync);
  release(reinterpret_cast<zend_reference*>(counted)->val, sync);
  zend::deallocate(counted);
}

}  // namespace

void hookCycleCollector() {
  collectCycles = std::exchange(gc_collect_cycles, collectCyclesVisibly);
}

void finishRelease(zend_refcounted* counted, LazySync& sync) {
  GC_REFCOUNT(counted) == 0 ? destroy(counted, GC_TYPE(counted), sync)
                            : offerToCollector(counted, sync);
}

void freeString(void* string) { zend::deallocate(string); }

}  // namespace tusk::runtime
