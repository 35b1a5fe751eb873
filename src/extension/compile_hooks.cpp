#include "extension/compile_hooks.h"

#include <mutex>
#include <utility>

#include "extension/pool.h"
#include "extension/script_reuse.h"
#include "insight/observer.h"
#include "jit/attach.h"
#include "jit/standing.h"
#include "runtime/bindings.h"

namespace tusk::extension {
namespace {

decltype(zend_compile_file) compileFile = nullptr;
decltype(zend_compile_string) compileString = nullptr;
std::mutex hooking;
std::atomic<bool> isHooked = false;

// Calls `visit` with each of the last `count` entries.
template <typename T, typename Visit>
void forNewest(const HashTable& table, uint32_t count, Visit visit) {
  for (uint32_t index = table.nNumUsed; count > 0 && index-- > 0;) {
    const zval& entry = table.arData[index].val;
    if (Z_ISUNDEF(entry)) continue;
    visit(*static_cast<T*>(Z_PTR(entry)));
    --count;
  }
}

void attachFunction(zend_function& function) {
  // Opcache has seen all that is immutable, and may have left some of it without a record.
  if (function.type == ZEND_USER_FUNCTION && function.op_array.refcount != nullptr)
    jit::attachUncached(function.op_array);
}

void attachClass(zend_class_entry& ce) {
  if (ce.type != ZEND_USER_CLASS || (ce.ce_flags & ZEND_ACC_IMMUTABLE) != 0) return;
  forNewest<zend_function>(ce.function_table, zend_hash_num_elements(&ce.function_table),
                           attachFunction);
  if (!zend::hasHooks(ce)) return;
  forNewest<zend_property_info>(ce.properties_info, zend_hash_num_elements(&ce.properties_info),
                                [](zend_property_info& property) {
                                  for (zend_function* hook : zend::hooksOf(property)) {
                                    if (hook != nullptr) attachFunction(*hook);
                                  }
                                });
}

// The counts are those of the engine's tables before the script was compiled.
void attachScript(zend_op_array& script, uint32_t functions, uint32_t classes) {
  jit::attachUncached(script);
  // The main script may spend its time in built-ins, and never get hot itself.
  if (EG(current_execute_data) == nullptr && profile::recordOf(script) != nullptr)
    insight::keepReadable(*profile::recordOf(script));
  forNewest<zend_function>(*CG(function_table),
                           zend_hash_num_elements(CG(function_table)) - functions, attachFunction);
  forNewest<zend_class_entry>(*CG(class_table), zend_hash_num_elements(CG(class_table)) - classes,
                              attachClass);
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

}  // namespace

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
