#include "runtime/release.h"

#include <algorithm>
#include <span>
#include <utility>

#include "runtime/native_stack.h"
#include "zend/heap.h"

namespace tusk::runtime {
namespace {

int (*collectCycles)() = nullptr;

int collectCyclesVisibly() {
  if (LazySync* sync = std::exchange(thisThread->syncForCollector, nullptr)) sync->makeVisible();
  return collectCycles();
}

void offerToCollector(zend_refcounted* counted, LazySync& sync) {
  if (GC_TYPE_INFO(counted) == GC_REFERENCE) {
    const zval* content = &reinterpret_cast<zend_reference*>(counted)->val;
    if (!Z_COLLECTABLE_P(content)) return;
    counted = Z_COUNTED_P(content);
  }
  if (!GC_MAY_LEAK(counted)) return;
  thisThread->syncForCollector = &sync;
  gc_possible_root(counted);
  thisThread->syncForCollector = nullptr;
}

void destroy(zend_refcounted* counted, LazySync& sync);

inline void release(const zval& value, LazySync& sync) {
  if (!Z_REFCOUNTED(value)) return;
  zend_refcounted* counted = Z_COUNTED(value);
  if (GC_DELREF(counted) == 0) {
    Z_TYPE(value) == IS_STRING ? zend::deallocate(counted) : destroy(counted, sync);
  } else if (Z_TYPE(value) != IS_STRING) {
    offerToCollector(counted, sync);
  }
}

bool isOrdinary(const zend_array& array) {
  return array.pDestructor == ZVAL_PTR_DTOR && !HT_HAS_ITERATORS(&array);
}

void destroyArray(zend_array* array, LazySync& sync) {
  GC_REMOVE_FROM_BUFFER(array);
  GC_TYPE_INFO(array) = GC_NULL;
  if (HT_IS_PACKED(array)) {
    for (const zval& element : std::span{array->arPacked, array->nNumUsed}) release(element, sync);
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
  if (object.handlers != &std_object_handlers || (GC_FLAGS(&object) & kUnusual) != 0 ||
      object.ce->destructor != nullptr || zend::isLazy(object)) {
    return false;
  }
  // An object with magic accessors keeps their guards behind its properties.
  return (object.ce->ce_flags & ZEND_ACC_USE_GUARDS) == 0 ||
         Z_TYPE(object.properties_table[object.ce->default_properties_count]) != IS_ARRAY;
}

// Unlike an array, such a table is never offered to the collector.
void releaseTable(zend_array* table, LazySync& sync) {
  if ((GC_FLAGS(table) & IS_ARRAY_IMMUTABLE) == 0 && GC_DELREF(table) == 0 &&
      GC_TYPE(table) != IS_NULL)
    destroy(reinterpret_cast<zend_refcounted*>(table), sync);
}

void destroyObject(zend_object* object, LazySync& sync) {
  zend_objects_store& store = EG(objects_store);
  const uint32_t handle = object->handle;
  store.object_buckets[handle] = SET_OBJ_INVALID(object);
  GC_ADD_FLAGS(object, IS_OBJ_DESTRUCTOR_CALLED | IS_OBJ_FREE_CALLED);
  GC_SET_REFCOUNT(object, 1);
  if (object->properties != nullptr) releaseTable(object->properties, sync);
  zval* properties = object->properties_table;
  for (zval& property : std::span(properties, object->ce->default_properties_count)) {
    if (Z_ISREF(property) && ZEND_REF_HAS_TYPE_SOURCES(Z_REF(property))) [[unlikely]] {
      if (zend_property_info* info = zend_get_typed_property_info_for_slot(object, &property)) {
        ZEND_REF_DEL_TYPE_SOURCE(Z_REF(property), info);
      }
    }
    release(property, sync);
  }
  if ((object->ce->ce_flags & ZEND_ACC_USE_GUARDS) != 0)
    release(properties[object->ce->default_properties_count], sync);
  GC_REMOVE_FROM_BUFFER(object);
  zend::deallocate(object);
  SET_OBJ_BUCKET_NUMBER(store.object_buckets[handle], store.free_list_head);
  store.free_list_head = static_cast<int>(handle);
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

[[gnu::noinline]] void destroyInEngine(zend_refcounted* counted, LazySync& sync) {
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

void destroy(zend_refcounted* counted, LazySync& sync) {
  auto* object = reinterpret_cast<zend_object*>(counted);
  auto* array = reinterpret_cast<zend_array*>(counted);
  const uint8_t type = GC_TYPE(counted);
  if (type == IS_STRING) return zend::deallocate(counted);
  // The engine takes less native stack for each level of a deep value.
  if (hasNativeRoom()) [[likely]] {
    if (type == IS_ARRAY && isOrdinary(*array)) return destroyArray(array, sync);
    if (type == IS_OBJECT && isOrdinary(*object)) return destroyObject(object, sync);
    if (type == IS_REFERENCE) {
      release(reinterpret_cast<zend_reference*>(counted)->val, sync);
      zend::deallocate(counted);
      return;
    }
  }
  destroyInEngine(counted, sync);
}

}  // namespace

void hookCycleCollector() {
  collectCycles = std::exchange(gc_collect_cycles, collectCyclesVisibly);
}

void finishRelease(zend_refcounted* counted, LazySync& sync) {
  GC_REFCOUNT(counted) == 0 ? destroy(counted, sync) : offerToCollector(counted, sync);
}

void freeString(void* string) { zend::deallocate(string); }

}  // namespace tusk::runtime
