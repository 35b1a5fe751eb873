#include "zend/builtins.h"

#include <algorithm>
#include <atomic>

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

std::vector<Builtin> serverBuiltins;  // In the order of their addresses.
std::vector<std::pair<const zend_class_entry*, decltype(zend_class_entry::create_object)>> classes;
// One for each of serverBuiltins, and behind them one for any.
std::atomic<bool>* disputes = nullptr;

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

const Builtin* find(const std::vector<Builtin>& builtins, const void* address) {
  const auto* function = static_cast<const zend_function*>(address);
  const auto found = std::ranges::lower_bound(builtins, function, {}, &Builtin::function);
  return found != builtins.end() && found->function == function ? &*found : nullptr;
}

}  // namespace

void noteServerBuiltins() {
  serverBuiltins = listBuiltins();
  classes.clear();
  for (const zend_class_entry* ce : pointersIn<zend_class_entry>(*CG(class_table)))
    classes.emplace_back(ce, ce->create_object);
  disputes = cache::mapShared<std::atomic<bool>>(serverBuiltins.size() + 1);
}

BuiltinChanges findBuiltinChanges() {
  BuiltinChanges changes;
  if (disputes == nullptr) return changes;
  const std::vector<Builtin> own = listBuiltins();
  for (const Builtin& builtin : serverBuiltins) {
    const Builtin* same = find(own, builtin.function);
    if (same == nullptr || *same != builtin) changes.functions.push_back(builtin.function);
  }
  changes.hasChangedClass = std::ranges::any_of(
      classes, [](const auto& entry) { return entry.first->create_object != entry.second; });
  return changes;
}

bool isDisputed(const void* function) {
  if (disputes == nullptr || !disputes[serverBuiltins.size()]) return false;
  const Builtin* builtin = find(serverBuiltins, function);
  return builtin != nullptr && disputes[builtin - serverBuiltins.data()];
}

void dispute(const zend_function* function) {
  disputes[serverBuiltins.size()] = true;
  disputes[find(serverBuiltins, function) - serverBuiltins.data()] = true;
}

}  // namespace tusk::zend
