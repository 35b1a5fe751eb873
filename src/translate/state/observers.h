#pragma once

#include "translate/state/frames.h"

// Beside an extension that observes calls (zend/observers.h). A function's own entry lets them see
// the call, and a frame whose end they may want returns through the interpreter. So a caller tests
// only where it would do without that entry.
namespace tusk::translate {

// Each function's first call in a request counts as observed.
inline constexpr double kObservedShare = 0.002;

// `signature` is that function, or has the same code.
Instr* isUnobserved(Env& env, Instr* func, const zend_function& signature);

// The first thing in a prologue.
void letObserversBegin(Env& env);
// Before the translation's own function returns. Goes on only where it is known to be unobserved.
void letObserversEnd(Env& env);

// For an opline that reads a property without the engine. Observers see a `get` hook only if the
// opline's cache has another class, so this leaves none there.
void evictCachedHook(Env& env);

}  // namespace tusk::translate
