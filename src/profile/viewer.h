#pragma once

#include "profile/function_record.h"

namespace tusk::profile {

// What the running script may be told of the code that Tusk has seen. Whatever Tusk shows or saves
// goes through one.
class Viewer {
 public:
  // A command's cache holds only what the command has loaded.
  explicit Viewer(bool isServer) : isServer_{isServer} {}

  bool maySee(const FunctionRecord& record);
  bool maySee(const zend_op_array& code, zend::Origin origin, bool isShared);
  // For one that the profile of a visible function names.
  bool maySee(const FunctionRecord& owner, const zend_class_entry& ce);

  // The classes, or else the callees, of such a profile, without those that are hidden.
  Targets visibleClasses(const FunctionRecord& owner, const Targets& classes);
  Targets visibleCallees(const FunctionRecord& owner, const Targets& callees);
  // Whether code that is made from the function's profile holds nothing of a hidden file.
  bool maySeeAllTargetsOf(const FunctionRecord& record);

  zend::FileAccess files;

 private:
  bool maySeeFile(const FunctionRecord& owner, const zend_string* file);
  bool maySeeClass(const FunctionRecord& owner, const void* target);
  bool maySeeCallee(const FunctionRecord& owner, const void* target);

  bool isServer_;
};

}  // namespace tusk::profile
