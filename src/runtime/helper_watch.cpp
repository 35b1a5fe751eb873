#include "runtime/helper_watch.h"

#include <algorithm>
#include <cstdio>

namespace tusk::runtime {
namespace {

namespace alias = ir::alias;

// Keeps the checks of a large array or string from taking quadratic time.
constexpr size_t kWatchedBytes = 256;

size_t hashOfBytes(const void* address, size_t bytes) {
  return std::hash<std::string_view>{}({static_cast<const char*>(address), bytes});
}

zend_gc_status collectorStatus() {
  zend_gc_status status;
  zend_gc_get_status(&status);
  return status;
}

}  // namespace

HelperWatch::HelperWatch(const Helper& helper)
    : helper_{helper}, allocatedBytes_{zend_memory_usage(false)}, collector_{collectorStatus()} {
  watch("thrown", &EG(exception), sizeof(void*));
  watchUnlessWritten(alias::Engine, "changed the current frame", &EG(current_execute_data),
                     sizeof(void*));
  watchUnlessWritten(alias::Engine, "moved the VM's stack", &EG(vm_stack_top), sizeof(void*));
  // Whatever PHP code runs has its frame there. The top may be out of date, and in the helper's
  // frame.
  const size_t room = (EG(vm_stack_end) - EG(vm_stack_top)) * sizeof(zval);
  watchUnlessWritten(alias::Frame | alias::Stack | alias::Global, "run PHP code", EG(vm_stack_top),
                     std::min(room, sizeof(zend_execute_data)));
}

void HelperWatch::watch(const char* deed, const void* address, size_t bytes) {
  bytes = std::min(bytes, kWatchedBytes);
  watched_.at(count_++) = {deed, address, bytes, hashOfBytes(address, bytes)};
}

void HelperWatch::watchUnlessWritten(ir::AliasSet classes, const char* deed, const void* address,
                                     size_t bytes) {
  if ((helper_.writes & classes) == 0) watch(deed, address, bytes);
}

void HelperWatch::watchCount(const zend_refcounted_h& counted) {
  watchUnlessWritten(alias::Refcount, "changed a count", &counted.refcount,
                     sizeof counted.refcount);
}

void HelperWatch::add(const zend_array* array) {
  watchCount(array->gc);
  watchUnlessWritten(alias::ArrayHeader, "changed an array's header", &array->u,
                     sizeof *array - sizeof array->gc);
  watchUnlessWritten(alias::Element, "changed an element", array->arData,
                     array->nNumUsed * ZEND_HASH_ELEMENT_SIZE(array));
}

void HelperWatch::add(const zend_string* string) {
  // One that lowers counts may have taken the string over.
  if (string == nullptr || (helper_.reads & helper_.writes & alias::Refcount) != 0) return;
  watchCount(string->gc);
  watchUnlessWritten(alias::String, "changed a string", &string->len,
                     sizeof string->len + string->len);
}

void HelperWatch::add(const zend_execute_data* frame) {
  watchUnlessWritten(alias::Frame | alias::Stack, "changed a frame", frame, sizeof *frame);
}

void HelperWatch::check() const {
  const char* deed = nullptr;
  for (const Watched& watched : std::span{watched_}.first(count_)) {
    if (hashOfBytes(watched.address, watched.bytes) != watched.hash) deed = watched.deed;
  }
  if (helper_.power < ir::Power::BailsOut && zend_memory_usage(false) > allocatedBytes_)
    deed = "allocated";
  const zend_gc_status collector = collectorStatus();
  if (collector.runs != collector_.runs || collector.num_roots > collector_.num_roots)
    deed = "called the cycle collector";
  if (sync_ != nullptr && sync_->isVisible()) deed = "prepared to run PHP code";
  if (deed == nullptr) return;
  std::fprintf(stderr, "Tusk: the helper %s has %s, which it does not declare\n", helper_.name,
               deed);
  std::abort();
}

}  // namespace tusk::runtime
