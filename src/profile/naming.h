#pragma once

#include <optional>
#include <string>

#include "profile/profile.h"
#include "saved_profile/model.h"
#include "zend/classes.h"

// Names for code, classes and callees that hold in another process and in another directory.
// Saved profiles contain them, so a change here makes all existing ones miss.
namespace tusk::profile {

// The start of the function's key, which is much cheaper to make than the whole.
std::string keyPrefixOf(const zend_op_array& code);
// NAME#FINGERPRINT. The fingerprint changes with the oplines, but not with lines or paths.
std::string keyOf(const zend_op_array& code);

// Empty if findByName() would not lead back to the thing.
std::optional<saved_profile::Target> nameOfClass(zend::Class ce);
std::optional<saved_profile::Target> nameOfFunction(const zend_function& function);
// The class, function or method that this request knows by the name, as `owner` may point to it.
// Empty if there is none.
Target findByName(saved_profile::Target::Kind kind, std::string_view name,
                  const FunctionRecord& owner);

}  // namespace tusk::profile
