#pragma once

#include "ir/alias.h"
#include "ir/opcodes.h"

namespace tusk::runtime {

// A C function that compiled code calls. The rows of helpers.def are all that there are.
class Helper {
 public:
  // The engine's handler of a frameless built-in, which may do anything.
  static Helper framelessBuiltin(const void* handler);

  static Helper builtin(zif_handler handler);  // The same for one that has a frame.
  // runtime::enterObserved(), whose frame is not complete enough for any check.
  static Helper observedEntry();

  const char* name;
  const void* address;
  // Calls the function, and aborts if it has done more than it declared. Under
  // tusk.stress_slow_paths it also does the worst of what it declared.
  const void* checkedAddress;
  ir::AliasSet reads;
  ir::AliasSet writes;
  ir::Power power;
  ir::Rep result;
  uint8_t arity;

 private:
  friend struct HelperTable;
  Helper() = default;
};

namespace helper {
#define HELPER(function, reads, writes, power) extern const Helper function;
#include "runtime/helpers.def"
#undef HELPER
}  // namespace helper

}  // namespace tusk::runtime
