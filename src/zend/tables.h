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

}  // namespace tusk::zend
