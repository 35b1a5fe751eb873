#include "zend/patch_release.h"
#include "zend/threads.h"

#include <dlfcn.h>

namespace tusk::zend {
namespace {

// Those releases have added a structure to the end of the executor's globals, whose first word is
// 0 while there is no such error.
constexpr size_t kDelayedErrorOffset =
    offsetof(zend_executor_globals, reserved) + sizeof(zend_executor_globals::reserved);
#ifdef ZEND_HAS_OOM
static_assert(offsetof(zend_executor_globals, delayed_oom.state) == kDelayedErrorOffset &&
              sizeof(zend_oom_state) == sizeof(uint32_t) && ZEND_OOM_STATE_NONE == 0);
#endif

}  // namespace

std::string runningVersion() {
  const auto* core = static_cast<const zend_module_entry*>(
      zend_hash_str_find_ptr(&module_registry, ZEND_STRL("core")));
  return core->version;
}

bool raiseDelayedMemoryError() {
  static const auto raise =
      reinterpret_cast<void (*)()>(dlsym(RTLD_DEFAULT, "zend_handle_delayed_oom"));
  // The headers that this was built with may end before that word, which the compiler must not see.
  const char* volatile globals = reinterpret_cast<const char*>(executorGlobals());
  if (raise == nullptr || *reinterpret_cast<const uint32_t*>(globals + kDelayedErrorOffset) == 0)
    return false;
  raise();
  return true;
}

}  // namespace tusk::zend
