#pragma once

#include <string>

namespace tusk::symbols {

// Appends the values as they lie in memory.
template <typename... Values>
void appendRaw(std::string& bytes, const Values&... values) {
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...);
}

}  // namespace tusk::symbols
