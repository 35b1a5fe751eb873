#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "dump/dump.h"

// What to tell a PHP programmer of each kind of cost.
namespace tusk::cli::advice {

struct Advice {
  std::string cause;  // One word, for programs.
  std::string what;
  // It has `code` between backticks, and nothing of the user's.
  std::string_view remedy;
};

Advice onBuiltin(const std::string& name);
// Empty unless the sample shows more than that its line runs.
std::optional<Advice> onOperation(const dump::Sample& sample);
// Empty unless something keeps the function in the interpreter.
std::optional<Advice> onObstacle(const dump::Function& function);
// Empty unless PHP calls the function in place of a member that is missing.
std::optional<Advice> onMagicMethod(const dump::Function& function);
// Empty for one that costs next to nothing.
std::optional<Advice> onRemark(const dump::Remark& remark);
Advice onWarmUp();
Advice onRecursion();
Advice onPlainWork();

}  // namespace tusk::cli::advice
