#pragma once

#include <ranges>

#include "zend/engine.h"

namespace tusk::zend {

// The entries of one of the engine's tables of functions, classes or modules.
template <typename T>
auto pointersIn(const HashTable& table) {
  return std::span<const Bucket>{table.arData, table.nNumUsed} |
         std::views::filter([](const Bucket& bucket) { return !Z_ISUNDEF(bucket.val); }) |
         std::views::transform(
             [](const Bucket& entry) { return static_cast<T*>(Z_PTR(entry.val)); });
}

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

// Those that are PHP code, and the hooks of its properties.
template <typename Visit>
void forEachMethod(const zend_class_entry& ce, Visit visit) {
  for (zend_function* method : pointersIn<zend_function>(ce.function_table)) {
    if (method->type == ZEND_USER_FUNCTION) visit(method->op_array);
  }
  if (!hasHooks(ce)) return;
  for (const zend_property_info* property : pointersIn<zend_property_info>(ce.properties_info)) {
    for (zend_function* hook : hooksOf(*property)) {
      if (hook != nullptr && hook->type == ZEND_USER_FUNCTION) visit(hook->op_array);
    }
  }
}

}  // namespace tusk::zend
