#pragma once

#include "translate/state/env.h"

// Unqualified names in a namespace. They are bound where the engine binds them, for each run-time
// cache and not for each opline; runtime/bindings.h has the protocol.
namespace tusk::translate {

// What the current opline is bound to, having bound it if need be. Falls back to the engine if that
// has anything to say.
Instr* loadBinding(Env& env);

// Guards that the current opline goes to this global function, or, if that is null, to its
// frameless built-in.
void requireGlobalCallee(Env& env, const zend_string* qualifiedName, const zend_function* callee);

// Null if the running function has not needed it yet in this request.
Instr* loadRunTimeCache(Env& env);
// That of any function, of which `signature` is a copy or the very one.
Instr* loadRunTimeCache(Env& env, Instr* func, const zend_function& signature);

}  // namespace tusk::translate
