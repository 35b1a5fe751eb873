#include <fmt/format.h>

#include <system_error>
#include <utility>

#include "extension/compatibility.h"
#include "extension/compile_hooks.h"
#include "extension/eval_reuse.h"
#include "extension/functions.h"
#include "extension/ini.h"
#include "insight/snapshot.h"
#include "jit/attach.h"
#include "jit/jump_start.h"
#include "jit/restart.h"
#include "zend/lifetime.h"

extern "C" {
#include <ext/standard/info.h>
}

#ifdef ZTS
#error "Tusk supports only non-thread-safe (NTS) builds of PHP"
#endif

namespace tusk::extension {
namespace {

zend_result (*earlierPostStartup)() = nullptr;

void turnOff(std::string reason) {
  if (jit::instance.enabled) jit::detachPreloaded();
  jit::instance.enabled = false;
  reasonForBeingOff = std::move(reason);
  zend_error(E_CORE_WARNING, "Tusk is off: %s", reasonForBeingOff.c_str());
}

// Returns why it could not.
std::string startJit() {
  if (std::string reason = findUnsupportedSetup(); !reason.empty()) return reason;
  profile::recordSlot = zend_get_resource_handle("Tusk");
  if (profile::recordSlot < 0)
    return "other extensions hold all of the engine's resource handles; unload one";
  try {
    jit::start(readSettings());
    return {};
  } catch (const std::invalid_argument& error) {
    return error.what();
  } catch (const std::system_error& error) {
    return fmt::format("there is no memory for the code cache ({}); lower tusk.cache_size",
                       error.what());
  }
}

zend_result postStartup() {
  zend::noteSharedModules();
  // Opcache's own turn may preload, and so patch, so look for conflicts first.
  if (std::string reason = findConflict(); !reason.empty()) turnOff(std::move(reason));
  const std::string& profile = jit::instance.settings.profile;
  if (jit::instance.enabled && !profile.empty()) jit::loadProfile(profile);
  return earlierPostStartup != nullptr ? earlierPostStartup() : SUCCESS;
}

zend_result startModule(int type, int number) {
  return zend_register_ini_entries_ex(kIniEntries, number, type);
}

zend_result stopModule(int type, int number) {
  zend_unregister_ini_entries_ex(number, type);
  return SUCCESS;
}

// The request's classes and functions are still there.
zend_result stopRequest(int, int) {
  if (jit::instance.enabled) jit::finishRequestWork();
  const std::string& path = jit::instance.settings.inspectFile;
  if (jit::instance.enabled && !path.empty() && !php_during_module_startup() &&
      !insight::saveSnapshot(path, jit::keepsOpcacheFromRestarting()))
    php_log_err(fmt::format("Tusk cannot write {}: {}", path, std::strerror(errno)).c_str());
  stopSharingEvals();
  return SUCCESS;
}

zend_result afterRequest() {
  if (jit::instance.enabled) jit::endRequest();
  return SUCCESS;
}

void printInfo(zend_module_entry* module) {
  php_info_print_table_start();
  php_info_print_table_row(2, "Tusk JIT", jit::instance.enabled ? "enabled" : "disabled");
  if (!jit::instance.enabled) php_info_print_table_row(2, "Reason", reasonForBeingOff.c_str());
  php_info_print_table_row(2, "Version", TUSK_VERSION);
  php_info_print_table_end();
  display_ini_entries(module);
}

zend_module_entry module = {STANDARD_MODULE_HEADER,
                            "tusk",
                            kFunctions,
                            startModule,
                            stopModule,
                            nullptr,
                            stopRequest,
                            printInfo,
                            TUSK_VERSION,
                            NO_MODULE_GLOBALS,
                            afterRequest,
                            STANDARD_MODULE_PROPERTIES_EX};

int startup(zend_extension*) {
  if (zend_startup_module(&module) != SUCCESS) return FAILURE;
  if (!iniFlag("tusk.enable")) {
    reasonForBeingOff = "tusk.enable is 0";
  } else if (std::string reason = startJit(); !reason.empty()) {
    turnOff(std::move(reason));
  } else {
    earlierPostStartup = std::exchange(zend_post_startup_cb, postStartup);
  }
  return SUCCESS;
}

void activate() {
  // Preloading runs a request of its own, before the others have hooked the compiler.
  if (!jit::instance.enabled || php_during_module_startup()) return;
  hookCompiler();
  startSharingEvals();
  jit::beginRequest();
}

void destroyOpArray(zend_op_array* code) {
  if (jit::instance.enabled) jit::detach(*code);
}

size_t persist(zend_op_array* code, void*) {
  if (jit::instance.enabled) jit::attachCached(*code);
  return 0;
}

constexpr zend_extension describeExtension() {
  zend_extension extension{};
  extension.name = "Tusk";
  extension.version = TUSK_VERSION;
  extension.author = "the Tusk authors";
  extension.URL = "";
  extension.copyright = "Copyright (c)";
  extension.startup = startup;
  extension.activate = activate;
  extension.op_array_dtor = destroyOpArray;
  extension.op_array_persist = persist;
  extension.resource_number = -1;
  return extension;
}

}  // namespace
}  // namespace tusk::extension

extern "C" {
ZEND_DLEXPORT zend_extension_version_info extension_version_info = {ZEND_EXTENSION_API_NO,
                                                                    ZEND_EXTENSION_BUILD_ID};
ZEND_DLEXPORT zend_extension zend_extension_entry = tusk::extension::describeExtension();
}
