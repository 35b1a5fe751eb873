#include "extension/compile_hooks.h"

#include <mutex>
#include <utility>

#include "extension/pool.h"
#include "extension/script_reuse.h"
#include "insight/observer.h"
#include "jit/attach.h"
#include "jit/file_cache.h"
#include "jit/standing.h"
#include "runtime/bindings.h"
#include "zend/builtins.h"
#include "zend/tables.h"

namespace tusk::extension {
namespace {

decltype(zend_compile_file) compileFile = nullptr;
decltype(zend_compile_string) compileString = nullptr;
zif_handler compileAhead = nullptr;
std::mutex hooking;
std::atomic<bool> isHooked = false;

void attachFunction(zend_op_array& code) {
  // Opcache has seen all that is immutable, and may have left some of it without a record.
  if (code.type == ZEND_USER_FUNCTION && code.refcount != nullptr) jit::attachUncached(code);
}

void attachClass(zend_class_entry& ce) {
  if (ce.type == ZEND_USER_CLASS && (ce.ce_flags & ZEND_ACC_IMMUTABLE) == 0)
    zend::forEachMethod(ce, attachFunction);
}

template <typename T, typename Visit>
void forAddedSince(const HashTable& table, uint32_t earlierCount, Visit visit) {
  zend::forNewest<T>(table, zend_hash_num_elements(&table) - earlierCount, visit);
}

// The counts are those of the engine's tables before the script was compiled.
void attachScript(zend_op_array& script, uint32_t functions, uint32_t classes) {
  jit::attachUncached(script);
  // The main script may spend its time in built-ins, and never get hot itself.
  if (EG(current_execute_data) == nullptr && profile::recordOf(script) != nullptr)
    insight::keepReadable(*profile::recordOf(script));
  forAddedSince<zend_op_array>(*CG(function_table), functions, attachFunction);
  forAddedSince<zend_class_entry>(*CG(class_table), classes, attachClass);
}

uint32_t countDeclarations() {
  return zend_hash_num_elements(CG(function_table)) + zend_hash_num_elements(CG(class_table));
}

template <typename Compile>
zend_op_array* compileAndAttach(Compile compile) {
  // Another extension may run a script as the request begins.
  beginRequestInPool();
  const uint32_t functions = zend_hash_num_elements(CG(function_table));
  const uint32_t classes = zend_hash_num_elements(CG(class_table));
  zend_op_array* script = compile();
  const bool isOwn = script != nullptr && script->refcount != nullptr;
  jit::finishWriting();
  if (script != nullptr && !isOwn && (jit::server.shared->hasFileCache || usesFileCache()))
    jit::attachIfNew(*script, zend_hash_num_elements(CG(class_table)) - classes);
  const bool isFirst = !jit::standing().hasScript;
  jit::noticeScript(script);
  if (isFirst) jit::announceNewCode();
  // Opcache takes the count away from what it stores.
  if (isOwn) {
    if (EG(current_execute_data) != nullptr && jit::standing().runsCompiledCode &&
        countDeclarations() == functions + classes)
      shareScript(*script);
    attachScript(*script, functions, classes);
  }
  if (jit::hasJoined()) runtime::fillSlotsIfShadowed(jit::server.shared->keys.words);
  return script;
}

// It declares a script's functions, and goes past zend_compile_file.
void ZEND_FASTCALL compileAheadAndNote(INTERNAL_FUNCTION_PARAMETERS) {
  const uint32_t functions = zend_hash_num_elements(CG(function_table));
  compileAhead(INTERNAL_FUNCTION_PARAM_PASSTHRU);
  if (!jit::server.enabled || php_during_module_startup()) return;
  jit::finishWriting();
  forAddedSince<zend_function>(*CG(function_table), functions, runtime::noteFunction);
  if (jit::hasJoined()) runtime::fillSlotsIfShadowed(jit::server.shared->keys.words);
}

}  // namespace

void hookCompilingAhead() {
  compileAhead = zend::replaceHandler("opcache_compile_file", compileAheadAndNote);
}

void forgetCompilerHooks() { isHooked = false; }

void hookCompiler() {
  if (isHooked) return;
  // The other threads wait here, before they compile anything.
  const std::lock_guard guard{hooking};
  if (isHooked) return;
  compileFile = std::exchange(zend_compile_file, [](zend_file_handle* file, int type) {
    return compileAndAttach([&] { return compileFile(file, type); });
  });
  compileString = std::exchange(zend_compile_string, [](zend_string* source, const char* name,
                                                        zend_compile_position position) {
    return compileAndAttach([&] { return compileString(source, name, position); });
  });
  isHooked = true;
}

}  // namespace tusk::extension
