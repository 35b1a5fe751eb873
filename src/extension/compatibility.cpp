#include "extension/compatibility.h"

#include <SAPI.h>
#include <fmt/format.h>

#include "extension/ini.h"

namespace tusk::extension {
namespace {

// Opcache may not have registered its settings yet.
std::string_view configured(const char* name) {
  const zval* value = cfg_get_entry(name, std::strlen(name));
  return value != nullptr && Z_TYPE_P(value) == IS_STRING ? zend::view(Z_STR_P(value)) : "";
}

bool isOpcacheOn() {
  const std::string_view sapi = sapi_module.name;
  return iniFlag("opcache.enable") &&
         ((sapi != "cli" && sapi != "phpdbg") || iniFlag("opcache.enable_cli"));
}

bool hasUserOpcodeHandlers() {
  for (int opcode = 0; opcode <= ZEND_VM_LAST_OPCODE; ++opcode) {
    if (zend_get_user_opcode_handler(opcode) != nullptr) return true;
  }
  return false;
}

}  // namespace

std::string findUnsupportedSetup() {
  if (zend_vm_kind() != ZEND_VM_KIND_HYBRID) {
    return "this PHP was not built with the HYBRID VM; use a PHP that was built with GCC";
  }
  if (!configured("opcache.file_cache").empty()) {
    return "opcache.file_cache cannot store the code that Tusk patches; leave opcache.file_cache "
           "empty";
  }
  return {};
}

std::string findConflict() {
  const std::string_view jit = iniText("opcache.jit");
  const bool hasJitBuffer =
      std::strtol(std::string{iniText("opcache.jit_buffer_size")}.c_str(), nullptr, 10) > 0;
  // Any other value can be changed while a script runs.
  if (isOpcacheOn() && hasJitBuffer && strncasecmp(jit.data(), "disable", 8) != 0) {
    return "PHP's own JIT has a buffer; set opcache.jit=disable or opcache.jit_buffer_size=0";
  }
  if (isOpcacheOn() && iniFlag("opcache.protect_memory")) {
    return "opcache.protect_memory forbids patching cached code; set opcache.protect_memory=0";
  }
  if (zend_execute_ex != execute_ex || zend_execute_internal != nullptr || ZEND_OBSERVER_ENABLED ||
      hasUserOpcodeHandlers() || (CG(compiler_options) & ZEND_COMPILE_EXTENDED_INFO) != 0) {
    const bool isXdebug = zend_get_extension("Xdebug") != nullptr;
    return fmt::format("a debugger or observer extension must see every call; {}",
                       isXdebug ? "set xdebug.mode=off" : "unload it to use Tusk");
  }
  return {};
}

}  // namespace tusk::extension
