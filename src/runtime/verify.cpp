#include "runtime/verify.h"

#include <cstdio>
#include <cstdlib>

namespace tusk::runtime {
namespace {

bool isLiveObject(const zend_object* object) {
  const zend_objects_store& store = EG(objects_store);
  return object->handle < store.top && store.object_buckets[object->handle] == object;
}

const char* faultOf(uint64_t payload, uint32_t tag, uint32_t kinds, zend::Class baseClass) {
  const uint32_t code = tag & Z_TYPE_MASK;
  if (code > IS_REFERENCE || (kinds >> code & 1) == 0) return "has another type than was inferred";
  if (code < IS_STRING) return Z_TYPE_INFO_REFCOUNTED(tag) ? "is a scalar with a count" : nullptr;
  const auto* counted = reinterpret_cast<const zend_refcounted*>(payload);
  if (GC_TYPE(counted) != code || GC_REFCOUNT(counted) == 0) return "has been freed";
  if (Z_TYPE_INFO_REFCOUNTED(tag) && (GC_FLAGS(counted) & GC_IMMUTABLE) != 0) {
    return "is immutable but counted";
  }
  if (code != IS_OBJECT) return nullptr;
  const auto* object = reinterpret_cast<const zend_object*>(counted);
  if (!isLiveObject(object)) return "has been freed";
  const bool fits = baseClass == nullptr || zend::isInstance(object->ce, baseClass);
  return fits ? nullptr : "has another class than was inferred";
}

}  // namespace

void verifyValue(uint64_t payload, uint32_t tag, uint32_t kinds, zend::Class baseClass,
                 const zend_string* file, const zend_op* op) {
  const char* fault = faultOf(payload, tag, kinds, baseClass);
  if (fault == nullptr) return;
  std::fprintf(stderr, "Tusk: an operand of %s at %s:%u %s (tag %#x, kinds %#x)\n",
               zend_get_opcode_name(op->opcode), ZSTR_VAL(file), op->lineno, fault, tag, kinds);
  std::abort();
}

}  // namespace tusk::runtime
