#include "runtime/values.h"

#include "runtime/arrays.h"
#include "zend/classes.h"
#include "zend/heap.h"

namespace tusk::runtime {
namespace {

zval valueOf(uint64_t payload, uint32_t tag) {
  zval value;
  Z_LVAL(value) = static_cast<zend_long>(payload);
  Z_TYPE_INFO(value) = tag;
  return value;
}

bool isGlobalAt(uintptr_t place, const zend_string* name) {
  const HashTable& globals = EG(symbol_table);
  return place < globals.nNumUsed && globals.arData[place].key == name &&
         !Z_ISUNDEF(globals.arData[place].val);
}

[[gnu::always_inline]] inline zend_object* startObject(void* block, zend_class_entry* ce) {
  auto* object = static_cast<zend_object*>(block);
  GC_SET_REFCOUNT(object, 1);
  GC_TYPE_INFO(object) = GC_OBJECT;
  zend::clearExtraFlags(*object);
  object->ce = ce;
  object->handlers = &std_object_handlers;
  object->properties = nullptr;
  return object;
}

[[gnu::noinline]] zend_object* allocateThroughEngine(zend_class_entry* ce, size_t bytes) {
  zend_object* object = startObject(zend::allocate(bytes), ce);
  zend_objects_store_put(object);
  return object;
}

}  // namespace

zend_object* allocateObject(zend_class_entry* ce, size_t bytes) {
  zend_objects_store& store = EG(objects_store);
  const int handle = store.free_list_head;
  // During shutdown the engine stops reusing handles.
  const bool reuses = handle != -1 && (EG(flags) & EG_FLAGS_OBJECT_STORE_NO_REUSE) == 0;
  void* block = reuses ? zend::tryToAllocate(bytes) : nullptr;
  if (block == nullptr) return allocateThroughEngine(ce, bytes);
  zend_object* object = startObject(block, ce);
  object->handle = handle;
  const auto next = GET_OBJ_BUCKET_NUMBER(std::exchange(store.object_buckets[handle], object));
  store.free_list_head = static_cast<int>(next);
  __builtin_prefetch(store.object_buckets + std::max<intptr_t>(next, 0), 1);
  return object;
}

zend_object* newObject(zend_class_entry* ce, const zval* defaults) {
  zend_object* object = allocateObject(ce, sizeof(zend_object) + zend_object_properties_size(ce));
  zval* properties = object->properties_table;
  for (int i = 0; i < ce->default_properties_count; ++i) {
    properties[i] = defaults[i];
    Z_TRY_ADDREF(properties[i]);
  }
  if ((ce->ce_flags & ZEND_ACC_USE_GUARDS) != 0) {
    // The whole slot: since 8.3, PHP marks an object that it is printing in the spare word.
    properties[ce->default_properties_count] = zval{};
  }
  return object;
}

zval* lookUpProperty(zend_object* object, zend_string* name) {
  if (object->properties == nullptr) {
    object->properties = newEmptyArray();
  } else if (GC_REFCOUNT(object->properties) > 1) {
    object->properties = separateArray(object->properties);
  }
  return lookUpName(object->properties, name);
}

zend_object* cloneObject(zend_object* original) {
  if (!zend::isClonedByCopying(*original)) return nullptr;
  const std::span properties(original->properties_table, original->ce->default_properties_count);
  if (std::ranges::any_of(properties, [](const zval& property) { return Z_ISREF(property); }))
    return zend_objects_clone_obj(original);
  return newObject(original->ce, properties.data());
}

zend_object* newClosure(const zend_op_array* maker, uint32_t number, uint64_t self,
                        uint32_t selfTag) {
  auto* prototype = reinterpret_cast<zend_function*>(maker->dynamic_func_defs[number]);
  zval bound = valueOf(self, IS_OBJECT_EX);
  const bool hasThis = (selfTag & Z_TYPE_MASK) == IS_OBJECT;
  const bool bindsThis =
      hasThis && ((prototype->common.fn_flags | maker->fn_flags) & ZEND_ACC_STATIC) == 0;
  zval closure;
  zend_create_closure(&closure, prototype, maker->scope, hasThis ? Z_OBJCE(bound) : Z_CE(bound),
                      bindsThis ? &bound : nullptr);
  return Z_OBJ(closure);
}

zend_array* staticVariablesOf(zend_function* function) {
  zend_op_array& code = function->op_array;
  auto* variables = static_cast<zend_array*>(ZEND_MAP_PTR_GET(code.static_variables_ptr));
  if (variables == nullptr) {
    variables = zend_array_dup(code.static_variables);
    ZEND_MAP_PTR_SET(code.static_variables_ptr, variables);
  }
  return variables;
}

zend_reference* newReference(uint64_t payload, uint32_t tag) {
  auto* reference = zend::allocate<zend_reference>();
  GC_SET_REFCOUNT(reference, 1);
  GC_TYPE_INFO(reference) = GC_REFERENCE;
  Z_LVAL(reference->val) = static_cast<zend_long>(payload);
  Z_TYPE_INFO(reference->val) = tag == IS_UNDEF ? IS_NULL : tag;
  reference->sources.ptr = nullptr;
  return reference;
}

zend_reference* referToGlobal(zend_string* name, uintptr_t* place) {
  HashTable& globals = EG(symbol_table);
  if (!isGlobalAt(*place, name)) {
    const auto* found = reinterpret_cast<Bucket*>(zend_hash_lookup(&globals, name));
    *place = found - globals.arData;
  }
  zval* variable = &globals.arData[*place].val;
  ZVAL_DEINDIRECT(variable);
  if (!Z_ISREF_P(variable)) {
    zend_reference* reference = newReference(Z_LVAL_P(variable), Z_TYPE_INFO_P(variable));
    ZVAL_REF(variable, reference);
  }
  Z_ADDREF_P(variable);
  return Z_REF_P(variable);
}

const zval* findGlobal(zend_string* name, uintptr_t* place) {
  const HashTable& globals = EG(symbol_table);
  if (!isGlobalAt(*place, name)) {
    const zval* found = findString(&globals, name);
    if (found == missingElement()) return found;
    *place = reinterpret_cast<const Bucket*>(found) - globals.arData;
  }
  const zval* variable = &globals.arData[*place].val;
  return Z_TYPE_P(variable) == IS_INDIRECT ? Z_INDIRECT_P(variable) : variable;
}

zend_string* nameOfTag(uint32_t tag) {
  const zval sample = valueOf(0, tag);
  return zend_zval_get_legacy_type(&sample);
}

int64_t stringToLong(const zend_string* string) {
  zend_long whole = 0;
  double fraction = 0;
  const uint8_t type =
      is_numeric_string(ZSTR_VAL(string), ZSTR_LEN(string), &whole, &fraction, true);
  return type == IS_LONG ? whole : type == IS_DOUBLE ? INT64_MIN : 0;
}

uintptr_t isTruthy(uint64_t payload, uint32_t tag) {
  zval value = valueOf(payload, tag);
  // An object may convert itself, and 8.5 warns about NAN.
  if (Z_TYPE(value) == IS_OBJECT && Z_OBJ_HT(value)->cast_object != zend_std_cast_object_tostring) {
    return kUndecided;
  }
  if (Z_TYPE(value) == IS_DOUBLE && zend_isnan(Z_DVAL(value))) return kUndecided;
  return i_zend_is_true(&value) ? 1 : 0;
}

uintptr_t areIdentical(uint64_t leftPayload, uint32_t leftTag, uint64_t rightPayload,
                       uint32_t rightTag) {
  zval left = valueOf(leftPayload, leftTag);
  zval right = valueOf(rightPayload, rightTag);
  if (Z_TYPE(left) != Z_TYPE(right)) return 0;
  // Comparing arrays that contain themselves is an error.
  if (Z_TYPE(left) == IS_ARRAY && Z_ARR(left) != Z_ARR(right) &&
      zend_hash_num_elements(Z_ARR(left)) == zend_hash_num_elements(Z_ARR(right)) &&
      zend_hash_num_elements(Z_ARR(left)) != 0) {
    return kUndecided;
  }
  return fast_is_identical_function(&left, &right) ? 1 : 0;
}

uintptr_t areLooselyEqual(uint64_t leftPayload, uint32_t leftTag, uint64_t rightPayload,
                          uint32_t rightTag) {
  zval left = valueOf(leftPayload, leftTag);
  zval right = valueOf(rightPayload, rightTag);
  const auto isQuiet = [](const zval& value) {
    return Z_TYPE(value) <= IS_STRING && (Z_TYPE(value) != IS_DOUBLE || !zend_isnan(Z_DVAL(value)));
  };
  if (!isQuiet(left) || !isQuiet(right)) return kUndecided;
  return fast_equal_check_function(&left, &right) ? 1 : 0;
}

uintptr_t containsIdentical(const zend_array* array, uint64_t payload, uint32_t tag) {
  zval needle = valueOf(payload, tag);
  zval* element = nullptr;
  ZEND_HASH_FOREACH_VAL(const_cast<zend_array*>(array), element) {
    ZVAL_DEREF(element);
    if (Z_TYPE_P(element) != Z_TYPE(needle)) continue;
    if (Z_TYPE(needle) == IS_STRING ? zend_string_equals(Z_STR(needle), Z_STR_P(element))
                                    : fast_is_identical_function(&needle, element)) {
      return 1;
    }
  }
  ZEND_HASH_FOREACH_END();
  return 0;
}

uintptr_t hasMethod(const zend_object* object, zend_string* name) {
  if (zend_hash_find_ptr_lc(&object->ce->function_table, name) != nullptr) return 1;
  return object->handlers->get_method == zend_std_get_method ? 0 : kUndecided;
}

void releaseLastOwner(zend_object* object) {
  GC_DELREF(object);
  zend_objects_store_del(object);
}

}  // namespace tusk::runtime
