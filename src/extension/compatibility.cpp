#include "extension/compatibility.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <fstream>

#include "backend/processor.h"
#include "extension/ini.h"
#include "extension/neighbours.h"
#include "jit/jit.h"

namespace tusk::extension {
namespace {

decltype(zend_ini_entry::on_modify) changeOwnJit = nullptr;

bool hasJitBuffer() { return isOpcacheOn() && iniSize("opcache.jit_buffer_size") > 0; }

bool leavesJitOff(const char* mode) {
  constexpr const char* kWords[] = {"", "0", "off", "no", "false", "disable"};
  return std::ranges::any_of(kWords, [&](const char* word) { return strcasecmp(mode, word) == 0; });
}

ZEND_INI_MH(changeOwnJitUnlessOn) {
  if (new_value == nullptr || leavesJitOff(ZSTR_VAL(new_value)))
    return changeOwnJit(entry, new_value, mh_arg1, mh_arg2, mh_arg3, stage);
  static std::atomic<bool> isMentioned = false;
  if (!isMentioned.exchange(true))
    php_log_err("Tusk keeps opcache.jit off; to use PHP's own JIT, set tusk.enable=0 in php.ini");
  return FAILURE;
}

size_t addressesInUse() {
  size_t pages = 0;
  std::ifstream{"/proc/self/statm"} >> pages;
  return pages * cache::pageSize();
}

}  // namespace

std::string findUnsupportedSetup() {
  if (zend_vm_kind() != ZEND_VM_KIND_HYBRID) {
    return "this PHP was not built with the HYBRID VM; use a PHP that was built with GCC";
  }
  if (std::string reason = backend::prepareProcessor(); !reason.empty()) return reason;
  if (hasJitBuffer() && !leavesJitOff(iniText("opcache.jit").data()))
    return "PHP's own JIT is on; set opcache.jit=disable or opcache.jit_buffer_size=0";
  if (std::string reason = findProtectedMemory(); !reason.empty()) return reason;
  return findWatcher();
}

void keepOwnJitOff() {
  zend_ini_entry* mode = iniEntry("opcache.jit");
  if (mode != nullptr && hasJitBuffer() &&
      strcasecmp(iniText("opcache.jit").data(), "disable") != 0)
    changeOwnJit = std::exchange(mode->on_modify, changeOwnJitUnlessOn);
}

// Opcache has yet to map its memory, and the scripts need theirs: all of memory_limit, or half of
// what there is.
std::string findLackOfAddresses(const jit::Settings& settings) {
  constexpr size_t kMargin = size_t{64} << 20;
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return {};
  const size_t forScripts = std::min<size_t>(PG(memory_limit), limit.rlim_cur / 2);
  const size_t own = jit::addressesFor(settings);
  if (addressesInUse() + settings.opcacheSize + forScripts + kMargin + own <= limit.rlim_cur)
    return {};
  return fmt::format(
      "the limit on address space (ulimit -v) leaves no {} MB for the code cache; raise it, or "
      "lower tusk.cache_size",
      own >> 20);
}

std::string findProtectedMemory() {
  if (!isOpcacheOn() || !iniFlag("opcache.protect_memory")) return {};
  return "opcache.protect_memory forbids patching cached code; set opcache.protect_memory=0";
}

}  // namespace tusk::extension
