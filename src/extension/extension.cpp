#include <fmt/format.h>

#include <system_error>
#include <utility>

#include "extension/compatibility.h"
#include "extension/compile_hooks.h"
#include "extension/functions.h"
#include "extension/ini.h"
#include "extension/neighbours.h"
#include "extension/pool.h"
#include "extension/script_reuse.h"
#include "extension/status.h"
#include "extension/thread.h"
#include "files/write.h"
#include "insight/inspect_file.h"
#include "jit/attach.h"
#include "jit/backlog.h"
#include "jit/file_cache.h"
#include "jit/jump_start.h"
#include "jit/log.h"
#include "jit/opcache_hold.h"
#include "zend/lifetime.h"

extern "C" {
#include <ext/standard/info.h>
}

namespace tusk::extension {
namespace {

zend_result (*earlierPostStartup)() = nullptr;

// The engine has one of these for each thread, and ends it with the thread or with PHP.
struct zend_tusk_globals {
  ThreadStorage* storage;
};
ZEND_DECLARE_MODULE_GLOBALS(tusk)

PHP_GINIT_FUNCTION(tusk) {
  zend::findThreadsGlobals();
  tusk_globals->storage = nullptr;
}

PHP_GSHUTDOWN_FUNCTION(tusk) { delete std::exchange(tusk_globals->storage, nullptr); }

// Before anything else on a thread. It may have had another state, if PHP has started again.
void enterThread() {
  zend::findThreadsGlobals();
  ThreadStorage*& storage = ZEND_MODULE_GLOBALS_ACCESSOR(tusk, storage);
  if (storage == nullptr) storage = new ThreadStorage;
  storage->makeCurrent();
}

std::string describe(const std::system_error& error) {
  if (error.code().value() == EACCES || error.code().value() == EPERM) {
    return fmt::format("the system forbids executable memory ({}); allow it for PHP", error.what());
  }
  return fmt::format("there is no memory for the code cache ({}); lower tusk.cache_size",
                     error.what());
}

void startFurtherThread() {
  try {
    jit::startThread();
  } catch (const std::system_error& error) {
    if (std::exchange(thisThread->reasonForNotStarting, describe(error)).empty())
      php_log_err(("Tusk is off in a thread: " + thisThread->reasonForNotStarting).c_str());
  }
}

// Returns why it could not.
std::string startJit() {
  if (std::string reason = findUnsupportedSetup(); !reason.empty()) return reason;
  // Taken any earlier, they would give opcache's file cache another directory than without Tusk.
  profile::recordSlot = zend_get_resource_handle("Tusk");
  jit::server.claimSlot = zend_get_resource_handle("Tusk");
  if (jit::server.claimSlot < 0)
    return "other extensions hold all of the engine's resource handles; unload one";
  const jit::Settings settings = readSettings();
  if (std::string reason = findLackOfAddresses(settings); !reason.empty()) return reason;
  zend::noteSharedModules();
  noteHooks();
  watchPool();
  hookCompilingAhead();
  try {
    jit::start(settings);
  } catch (const std::system_error& error) {
    jit::stop();
    return describe(error);
  }
  keepOwnJitOff();
  if (const std::string restriction = findRestriction(); !restriction.empty())
    warnAtStartup("Tusk is restricted: " + restriction);
  if (!jit::openLog())
    warnAtStartup(fmt::format("Tusk cannot write tusk.log={}: {}", settings.log, strerror(errno)));
  if (!settings.profile.empty()) jit::loadProfile(settings.profile);
  return {};
}

// By now all extensions have their settings and hooks, and opcache has yet to preload.
zend_result postStartup() {
  heedDisabledFunctions();
  bool isWanted = true;
  try {
    isWanted = readFlag("tusk.enable");
    reasonForNotStarting = isWanted ? startJit() : "tusk.enable is 0";
  } catch (const std::invalid_argument& error) {
    reasonForNotStarting = error.what();
  }
  if (isWanted && !jit::server.enabled) warnAtStartup("Tusk is off: " + reasonForNotStarting);
  return earlierPostStartup != nullptr ? earlierPostStartup() : SUCCESS;
}

// Preloading runs a request of its own, before the others have hooked the compiler.
bool isOrdinaryRequest() { return jit::server.enabled && !php_during_module_startup(); }

zend_result startRequest(int, int) {
  if (isOrdinaryRequest()) beginRequestInPool();
  return SUCCESS;
}

void writeInspectFile() {
  const std::string path = insight::prepareInspectFile(jit::server.settings.inspectFile);
  try {
    // A dump holds source code, so a new one is private.
    files::write(path, dumpAsJson(), {.newMode = 0600, .durable = false});
  } catch (const std::system_error& error) {
    php_log_err(fmt::format("Tusk cannot write {}: {}", path, error.code().message()).c_str());
  }
}

zend_result startModule(int type, int number) {
  return zend_register_ini_entries_ex(kIniEntries, number, type);
}

zend_result stopModule(int type, int number) {
  jit::stopHoldingOpcache();
  jit::unhookEndOfResponse();
  zend_unregister_ini_entries_ex(number, type);
  return SUCCESS;
}

// The request's classes and functions are still there.
zend_result stopRequest(int, int) {
  if (jit::server.enabled) jit::finishRequestWork();
  const std::string& path = jit::server.settings.inspectFile;
  if (isOrdinaryRequest() && jit::isReady() && !path.empty()) writeInspectFile();
  stopSharingScripts();
  return SUCCESS;
}

zend_result afterRequest() {
  if (jit::server.enabled && !jit::hasBacklog()) jit::endRequest();
  return SUCCESS;
}

void printInfo(zend_module_entry* module) {
  php_info_print_table_start();
  const std::string reason{reasonForBeingOff()};
  php_info_print_table_row(2, "Tusk JIT", reason.empty() ? "enabled" : "disabled");
  if (!reason.empty()) php_info_print_table_row(2, "Reason", reason.c_str());
  if (const std::string restriction = findRestriction(); reason.empty() && !restriction.empty())
    php_info_print_table_row(2, "Restriction", restriction.c_str());
  php_info_print_table_row(2, "Version", TUSK_VERSION);
  php_info_print_table_end();
  display_ini_entries(module);
}

zend_module_entry module = {STANDARD_MODULE_HEADER,
                            "tusk",
                            kFunctions,
                            startModule,
                            stopModule,
                            startRequest,
                            stopRequest,
                            printInfo,
                            TUSK_VERSION,
                            PHP_MODULE_GLOBALS(tusk),
                            PHP_GINIT(tusk),
                            PHP_GSHUTDOWN(tusk),
                            afterRequest,
                            STANDARD_MODULE_PROPERTIES_EX};

int startup(zend_extension*) {
  zend::findThreadsGlobals();
  if (zend_startup_module(&module) != SUCCESS) return FAILURE;
  enterThread();
  earlierPostStartup = std::exchange(zend_post_startup_cb, postStartup);
  return SUCCESS;
}

// Apache starts PHP again in the same process whenever it reloads.
void shutdown(zend_extension*) {
  jit::closeLog();
  jit::stop();
  forgetCompilerHooks();
}

void activate() {
  enterThread();
  if (!isOrdinaryRequest()) return;
  if (!jit::isReady()) startFurtherThread();
  // A bailout has kept the SAPI from ending the last response.
  if (jit::hasBacklog()) jit::endRequest();
  hookCompiler();
  startSharingScripts();
  insight::awaitStopSignal(jit::server.settings.inspectFile, writeInspectFile);
}

void destroyOpArray(zend_op_array* code) {
  if (jit::isReady()) jit::detach(*code);
}

size_t persist(zend_op_array* code, void*) {
  if (jit::server.enabled) usesFileCache() ? jit::holdBack(*code) : jit::attachCached(*code);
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
  extension.shutdown = shutdown;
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
