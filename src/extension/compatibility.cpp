#include "extension/compatibility.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <fstream>

#include "extension/ini.h"
#include "jit/jit.h"

namespace tusk::extension {
namespace {

bool hasUserOpcodeHandlers() {
  for (int opcode = 0; opcode <= ZEND_VM_LAST_OPCODE; ++opcode) {
    if (zend_get_user_opcode_handler(opcode) != nullptr) return true;
  }
  return false;
}

// A slow path that leaves compiled code returns elsewhere than it was called from.
bool hasShadowStack() {
  constexpr int kAskForStatus = 0x5005;  // ARCH_SHSTK_STATUS, of Linux 6.6.
  uint64_t features = 0;
  return syscall(SYS_arch_prctl, kAskForStatus, &features) == 0 && (features & 1) != 0;
}

size_t addressesInUse() {
  size_t pages = 0;
  std::ifstream{"/proc/self/statm"} >> pages;
  return pages * cache::kPageSize;
}

}  // namespace

std::string findUnsupportedSetup() {
  if (zend_vm_kind() != ZEND_VM_KIND_HYBRID) {
    return "this PHP was not built with the HYBRID VM; use a PHP that was built with GCC";
  }
  if (hasShadowStack()) {
    return "this process has a shadow stack; take SHSTK out of GLIBC_TUNABLES to use Tusk";
  }
  // Any other value can be changed while a script runs.
  if (isOpcacheOn() && iniSize("opcache.jit_buffer_size") > 0 &&
      strncasecmp(iniText("opcache.jit").data(), "disable", 8) != 0) {
    return "PHP's own JIT has a buffer; set opcache.jit=disable or opcache.jit_buffer_size=0";
  }
  for (const auto find : {findFileCache, findProtectedMemory, findWatcher}) {
    if (std::string reason = find(); !reason.empty()) return reason;
  }
  return {};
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

std::string findFileCache() {
  if (iniText("opcache.file_cache").empty()) return {};
  return "opcache.file_cache cannot store the code that Tusk patches; leave opcache.file_cache "
         "empty";
}

std::string findProtectedMemory() {
  if (!isOpcacheOn() || !iniFlag("opcache.protect_memory")) return {};
  return "opcache.protect_memory forbids patching cached code; set opcache.protect_memory=0";
}

std::string findWatcher() {
  if (zend_execute_ex == execute_ex && zend_execute_internal == nullptr && !ZEND_OBSERVER_ENABLED &&
      !hasUserOpcodeHandlers() && (CG(compiler_options) & ZEND_COMPILE_EXTENDED_INFO) == 0)
    return {};
  const bool isXdebug = zend_get_extension("Xdebug") != nullptr;
  return fmt::format("a debugger or observer extension must see every call; {}",
                     isXdebug ? "set xdebug.mode=off" : "unload it to use Tusk");
}

}  // namespace tusk::extension
