#pragma once

#include <optional>
#include <string>
#include <vector>

#include "zend/engine.h"

namespace tusk::jit {

// An item of tusk.exclude or tusk.only. docs/settings.md has the forms.
class FunctionPattern {
 public:
  static constexpr const char* kAdvice =
      R"(name a function, a class, Class::method, Namespace\* or an absolute path)";

  // Empty if the text is none of them.
  static std::optional<FunctionPattern> parse(std::string_view text);
  // A name as zend::nameOf() gives it, and a file or nothing.
  FunctionPattern(std::string name, std::string path);

  // Links are followed as they stand now, since a deployment may have moved them.
  void followLinks();
  bool hasPath() const { return !path_.empty(); }
  // A class or a wildcard takes in the closures within the functions that it matches.
  bool matches(const zend_op_array& code, const zend_op_array* enclosing) const;

 private:
  bool matchesPath(const char* file) const;
  bool coversAllOf(const zend_op_array& code) const;

  std::string name_;
  std::string path_;
  std::string realPath_;
};

// The items of a list with commas between, without the blanks around them.
std::vector<std::string> splitList(std::string_view text);

}  // namespace tusk::jit
