#include "zend/opcache.h"

#include <SAPI.h>
#include <filesystem>

#include "zend/engine.h"
#include "zend/oplines.h"
#include "zend/tables.h"

extern "C" {
#include <Optimizer/zend_optimizer.h>
}

namespace tusk::zend {
namespace {

const zval* find(const zval* array, std::string_view key) {
  return array != nullptr && Z_TYPE_P(array) == IS_ARRAY
             ? zend_hash_str_find(Z_ARR_P(array), key.data(), key.size())
             : nullptr;
}

// From the module's own list, since disable_functions may have taken it from the scripts.
zif_handler findStatusFunction() {
  const zend_module_entry* opcache = findOpcache();
  if (opcache == nullptr) return nullptr;
  const zend_function_entry* entry = opcache->functions;
  while (entry->fname != nullptr && std::strcmp(entry->fname, "opcache_get_status") != 0) ++entry;
  return entry->handler;
}

void callWithFalse(zif_handler handler, zval& result) {
  zend_function function{};
  function.type = ZEND_INTERNAL_FUNCTION;
  struct {
    zend_execute_data header;
    zval argument;
  } frame{};
  frame.header.func = &function;
  frame.header.prev_execute_data = EG(current_execute_data);
  ZEND_CALL_NUM_ARGS(&frame.header) = 1;
  ZVAL_FALSE(&frame.argument);
  // opcache.restrict_api is for scripts, and none gets to see this answer.
  char* const script = std::exchange(SG(request_info).path_translated,
                                     const_cast<char*>(INI_STR("opcache.restrict_api")));
  EG(current_execute_data) = &frame.header;
  volatile bool hasBailedOut = true;
  zend_try {
    handler(&frame.header, &result);
    hasBailedOut = false;
  }
  zend_end_try();
  SG(request_info).path_translated = script;
  if (hasBailedOut) zend_bailout();
  EG(current_execute_data) = frame.header.prev_execute_data;
}

// Nothing leads from the copy to the script. But that begins the block of memory which also holds
// its oplines, and nothing else in there points to them.
zend_script& originalOf(const zend_op_array& copy) {
  auto* place = reinterpret_cast<char*>(copy.opcodes) - sizeof(zend_script);
  for (;; place -= alignof(zend_script)) {
    auto& script = *reinterpret_cast<zend_script*>(place);
    const zend_op_array& code = script.main_op_array;
    if (code.opcodes == copy.opcodes && code.filename == copy.filename) return script;
  }
}

void addWithNestedFunctions(zend_op_array& code, std::vector<zend_op_array*>& functions) {
  if ((code.fn_flags & ZEND_ACC_CLOSURE) == 0) functions.push_back(&code);
  for (zend_op_array* nested : nestedIn(code)) addWithNestedFunctions(*nested, functions);
}

}  // namespace

bool namesFileCache() {
  const char* directory = INI_STR("opcache.file_cache");
  return directory != nullptr && *directory != '\0';
}

bool isInRequestArena(const void* address) {
  return zend_arena_contains(CG(arena), const_cast<void*>(address));
}

std::vector<zend_op_array*> storedFunctionsOf(const zend_op_array& script) {
  zend_script& stored = originalOf(script);
  std::vector<zend_op_array*> functions;
  const auto add = [&](zend_op_array& code) { addWithNestedFunctions(code, functions); };
  add(stored.main_op_array);
  for (zend_op_array* function : pointersIn<zend_op_array>(stored.function_table)) add(*function);
  for (const zend_class_entry* ce : pointersIn<zend_class_entry>(stored.class_table))
    forEachMethod(*ce, add);
  return functions;
}

zend_module_entry* findOpcache() {
  return static_cast<zend_module_entry*>(
      zend_hash_str_find_ptr(&module_registry, ZEND_STRL("zend opcache")));
}

std::string findOpcacheLockFile() {
  namespace fs = std::filesystem;
  std::error_code error;
  for (fs::directory_iterator each{"/proc/self/fd", error}; each != end(each);
       each.increment(error)) {
    const std::string name = fs::read_symlink(*each, error).filename();
    if (name.starts_with("memfd:opcache_lock") || name.starts_with(".ZendSem."))
      return each->path();
  }
  return {};
}

// Opcache exports nothing else that tells of a restart on all versions.
OpcacheState askOpcache() {
  const zif_handler getStatus = findStatusFunction();
  if (getStatus == nullptr) return {};
  zval status;
  ZVAL_NULL(&status);
  callWithFalse(getStatus, status);
  const zval* enabled = find(&status, "opcache_enabled");
  OpcacheState state{enabled != nullptr && Z_TYPE_P(enabled) == IS_TRUE};
  for (const char* cause : {"oom_restarts", "hash_restarts", "manual_restarts"}) {
    if (const zval* count = find(find(&status, "opcache_statistics"), cause))
      state.restarts += Z_LVAL_P(count);
  }
  zval_ptr_dtor_nogc(&status);
  return state;
}

}  // namespace tusk::zend
