#include "zend/observers.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <vector>

namespace tusk::zend {
namespace {

const void* fileOf(const void* address) {
  Dl_info info{};
  dladdr(address, &info);
  return info.dli_fbase;
}

}  // namespace

void findObserverSlots() {
  if (!hasObservers()) return;
  const auto first = static_cast<uint32_t>(zend_observer_fcall_op_array_extension);
#if PHP_VERSION_ID >= 80400
  const auto forBuiltins = static_cast<uint32_t>(zend_observer_fcall_internal_function_extension);
  userSlots = {first, first};
  builtinSlots = {forBuiltins, forBuiltins};
#else
  // The first end handler follows a begin handler for each observer, whose number is not exported.
  std::vector<uintptr_t> cache(zend_op_array_extension_handles, kUnobserved);
  zend_function sample{};
  ZEND_MAP_PTR_INIT(sample.common.run_time_cache, reinterpret_cast<void**>(cache.data()));
  zend_observer_add_end_handler(&sample, nullptr);
  userSlots =
      builtinSlots = {first, static_cast<uint32_t>(std::ranges::find(cache, 0) - cache.begin())};
#endif
}

// The engine links such a frame to the one before through its last temporary.
bool beginObserving(zend_execute_data* frame) {
  const zend_op_array& code = frame->func->op_array;
  void*& link = Z_PTR_P(ZEND_CALL_VAR_NUM(frame, code.last_var + code.T - 1));
  link = frame;
  // The interpreter has this in a register, and so goes on although a handler has thrown.
  const zend_op* start = frame->opline;
  zend_observer_fcall_begin(frame);
  frame->opline = start;
  return link != frame;
}

// Each of them calls the one that was there before, so only the last can be told by its address.
bool hasSampler() {
  static std::atomic<const void*> pcntlsHook = nullptr;
  const auto* hook = reinterpret_cast<const void*>(zend_interrupt_function);
  if (hook == nullptr || hook == pcntlsHook) return false;
  const auto* pcntl = static_cast<const zend_module_entry*>(
      zend_hash_str_find_ptr(&module_registry, ZEND_STRL("pcntl")));
  if (pcntl == nullptr || zend_hash_str_exists(&module_registry, ZEND_STRL("excimer")) ||
      fileOf(hook) != fileOf(pcntl->name))
    return true;
  pcntlsHook = hook;
  return false;
}

}  // namespace tusk::zend
