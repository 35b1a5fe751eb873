#include "zend/builtins.h"

#include <algorithm>
#include <atomic>
#include <optional>

#include "cache/address_space.h"
#include "zend/tables.h"

namespace tusk::zend {
namespace {

struct Builtin {
  const zend_function* function;
  zif_handler handler;
  int module;

  bool operator==(const Builtin&) const = default;
};

std::vector<Builtin> listBuiltins() {
  std::vector<Builtin> builtins;
  for (const zend_function* function : pointersIn<zend_function>(*CG(function_table))) {
    if (function->type != ZEND_INTERNAL_FUNCTION) continue;
    const zend_internal_function& builtin = function->internal_function;
    builtins.push_back({function, builtin.handler,
                        builtin.module != nullptr ? builtin.module->module_number : -1});
  }
  std::ranges::sort(builtins, {}, &Builtin::function);
  return builtins;
}

// As the server had them when it started.
struct ServerBuiltins {
  std::vector<Builtin> functions = listBuiltins();  // In the order of their addresses.
  std::vector<std::pair<const zend_class_entry*, decltype(zend_class_entry::create_object)>>
      classes;
  // One for each function, and behind them one for any.
  cache::SharedArray<std::atomic<bool>> disputes{functions.size() + 1};
};
std::optional<ServerBuiltins> server;

const Builtin* find(const std::vector<Builtin>& builtins, const void* address) {
  const auto* function = static_cast<const zend_function*>(address);
  const auto found = std::ranges::lower_bound(builtins, function, {}, &Builtin::function);
  return found != builtins.end() && found->function == function ? &*found : nullptr;
}

}  // namespace

void noteServerBuiltins() {
  server.emplace();
  for (const zend_class_entry* ce : pointersIn<zend_class_entry>(*CG(class_table)))
    server->classes.emplace_back(ce, ce->create_object);
}

void forgetServerBuiltins() { server.reset(); }

BuiltinChanges findBuiltinChanges() {
  BuiltinChanges changes;
  if (!server) return changes;
  const std::vector<Builtin> own = listBuiltins();
  for (const Builtin& builtin : server->functions) {
    const Builtin* same = find(own, builtin.function);
    if (same == nullptr || *same != builtin) changes.functions.push_back(builtin.function);
  }
  changes.hasChangedClass = std::ranges::any_of(server->classes, [](const auto& entry) {
    return entry.first->create_object != entry.second;
  });
  return changes;
}

bool isDisputed(const void* function) {
  if (!server || !server->disputes.items().back()) return false;
  const Builtin* builtin = find(server->functions, function);
  return builtin != nullptr && server->disputes[builtin - server->functions.data()];
}

void dispute(const zend_function* function) {
  server->disputes.items().back() = true;
  server->disputes[find(server->functions, function) - server->functions.data()] = true;
}

bool haveHandlersChanged() {
  return server && std::ranges::any_of(server->functions, [](const Builtin& builtin) {
           return builtin.function->internal_function.handler != builtin.handler;
         });
}

zif_handler registeredHandlerOf(const zend_function& builtin) {
  const zend_class_entry* scope = builtin.common.scope;
  const zend_module_entry* module = builtin.internal_function.module;
  if (module == nullptr) return nullptr;
  const zend_function_entry* entry =
      scope != nullptr ? scope->info.internal.builtin_functions : module->functions;
  for (; entry != nullptr && entry->fname != nullptr; ++entry) {
    if (std::strcmp(entry->fname, ZSTR_VAL(builtin.common.function_name)) == 0)
      return entry->handler;
  }
  return nullptr;
}

zif_handler replaceHandler(std::string_view function, zif_handler handler) {
  auto* builtin = static_cast<zend_internal_function*>(
      zend_hash_str_find_ptr(CG(function_table), function.data(), function.size()));
  return builtin != nullptr ? std::exchange(builtin->handler, handler) : nullptr;
}

bool mayBypass(const zend_function& builtin) {
  return builtinHook == nullptr && !isDisputed(&builtin) &&
         builtin.internal_function.handler == registeredHandlerOf(builtin);
}

}  // namespace tusk::zend
