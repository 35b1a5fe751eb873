#pragma once

#include "translate/state/operands.h"

// `$x op= $y`, `++$x` and their like, on any kind of variable.
namespace tusk::translate {

struct Update {
  uint8_t opcode;   // ZEND_ADD, ZEND_CONCAT, ...
  Operand operand;  // Unused for a step by one.
  Seen seen;
  bool yieldsOldValue = false;
};

// For any of the oplines that update a variable, a property or an element.
Update updateOf(const Env& env);
bool canUpdate(Env& env, const Update& update, Type variable);
// Ends the opline. `place` is dereferenced and may hold only these types afterwards. `finish`
// consumes the other operands and returns what to release for them.
void applyUpdate(Env& env, const Update& update, const Place& place, Type expected, Type allowed,
                 const std::function<std::vector<Drop>()>& finish);

}  // namespace tusk::translate
