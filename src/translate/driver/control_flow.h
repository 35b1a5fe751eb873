#pragma once

#include "translate/state/env.h"

// Which oplines a translation takes in, in what order, and how it goes from one to another. A
// block is translated once all paths into it have arrived, back edges apart.
namespace tusk::translate {

// Translates the activation's code from this opline on, along the current path.
void translateRegion(Env& env, uint32_t start);
void translateTracelet(Env& env, uint32_t start);

// Ends the current path at another opline of the running function, in this translation or not.
void goTo(Env& env, const zend_op& target);
void goToNext(Env& env);
// To the opline's jump target if the condition holds, else on. Returns on the latter path.
void jumpIf(Env& env, Instr* condition, bool protectsNothing = false);
// The chance that the opline goes to its jump target.
double jumpProbability(const Env& env);
double probabilityOf(const Env& env, const zend_op& target);
// Ends an opline that yields a bool, which a smart branch turns into a jump. `drops` come first.
void finishTest(Env& env, Instr* condition, std::initializer_list<Drop> drops = {},
                bool protectsNothing = false);
// Leaves the opline, and what follows it, to the interpreter.
void leaveToInterpreter(Env& env);
// The same without an exit, for a frame that the interpreter has begun and is waiting for.
void returnToInterpreter(Env& env);

}  // namespace tusk::translate
