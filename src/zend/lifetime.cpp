#include "zend/lifetime.h"
#include "zend/builtins.h"
#include "zend/tables.h"

#include <algorithm>

namespace tusk::zend {
namespace {

int lastSharedModule = 0;
uint32_t sharedModules = 0;

Lifetime lifetimeOf(const zend_module_entry& module) {
  if (module.module_number <= lastSharedModule) return Lifetime::Server;
  return module.type == MODULE_PERSISTENT ? Lifetime::Process : Lifetime::Request;
}

// A built-in class has copies of the methods that it inherits, which name the parent's module.
bool mayBeLaterCopy(const zend_function& method) {
  return zend_hash_num_elements(&module_registry) != sharedModules &&
         zend_hash_find_ptr_lc(&method.common.scope->function_table, method.common.function_name) !=
             &method;
}

Lifetime lifetimeInServer(const zend_function& function) {
  const uint32_t flags = function.common.fn_flags;
  const zend_class_entry* scope = function.common.scope;
  if ((flags & (ZEND_ACC_CLOSURE | ZEND_ACC_CALL_VIA_TRAMPOLINE | ZEND_ACC_NEVER_CACHE)) != 0)
    return Lifetime::Moment;
  if (function.type != ZEND_INTERNAL_FUNCTION) {
    if (function.common.function_name == nullptr) return Lifetime::Moment;
    if ((flags & ZEND_ACC_IMMUTABLE) == 0) return Lifetime::Request;
    return scope != nullptr ? zend::lifetimeOf(*scope) : Lifetime::Server;
  }
  if ((flags & ZEND_ACC_ARENA_ALLOCATED) != 0) return Lifetime::Request;
  // No module has registered it, so whatever made it may free it.
  if (function.internal_function.module == nullptr) return Lifetime::Moment;
  if (scope != nullptr && mayBeLaterCopy(function)) return Lifetime::Request;
  return lifetimeOf(*function.internal_function.module);
}

}  // namespace

void noteSharedModules() {
  sharedModules = zend_hash_num_elements(&module_registry);
  for (const zend_module_entry* module : pointersIn<zend_module_entry>(module_registry))
    lastSharedModule = std::max(lastSharedModule, module->module_number);
}

Lifetime lifetimeOf(const zend_class_entry& ce) {
  if (ce.type == ZEND_USER_CLASS)
    return (ce.ce_flags & ZEND_ACC_IMMUTABLE) != 0 ? Lifetime::Server : Lifetime::Request;
  const zend_module_entry* module = ce.info.internal.module;
  return module != nullptr ? lifetimeOf(*module) : Lifetime::Request;
}

Lifetime lifetimeOf(const zend_function& function) {
  return std::min(lifetimeInServer(function),
                  isDisputed(&function) ? Lifetime::Process : Lifetime::Server);
}

}  // namespace tusk::zend
