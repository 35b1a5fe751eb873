#pragma once

#include "translate/state/env.h"

// Frames: the one that a translation is entered with, and those of the calls that it begins. A
// frame that the translation pushes lies within the VM's current page, which a guard has checked.
namespace tusk::translate {

void enterRootFrame(Env& env);
// Says that the running frame's locals past its parameters are undefined, and not yet in memory.
void clearLocals(Env& env);

// Guards that the VM's stack has this many bytes above its top.
void reserveStack(Env& env, uint32_t bytes);
// Guards that there is room for a new frame, and returns where the stack will end with it.
StackTop reserveFrame(Env& env, const Frame& frame);
// Begins a call. It comes after all the opline's guards.
void pushFrame(Env& env, const Frame& frame, const StackTop& end, Type selfType = {});
// Takes note of the frame that the engine's handler has just pushed.
void adoptPendingFrame(Env& env);

// Takes note that the engine, or a helper, has popped the innermost pending call.
void popFrameAfterEngine(Env& env);

void replaceInnermostFrame(Env& env, const Frame& frame);
// Once the innermost pending call's callee is known, gives its frame its true size.
void resizeInnermostFrame(Env& env);
// Makes EG(current_execute_data) point to a frame that still exists, after one has gone.
void restoreCurrentFrame(Env& env);
// The object that must be released when the call ends; else null.
Value ownedBy(Env& env, const Frame& frame);
// The profile::FunctionRecord of a user function.
Instr* loadRecord(Env& env, Instr* func);

// The running function's header.
Instr* loadFunc(Env& env);
Instr* loadCallInfo(Env& env);
Instr* loadArgumentCount(Env& env);
Instr* loadSelf(Env& env);
// For oplines that are only compiled where there is one.
Value thisValue(Env& env);
Instr* calledClass(Env& env);

// The class whose private members the running code may use, which is null outside classes. Empty if
// it varies, as it does in traits and closures. May guard.
std::optional<zend::Class> knownScope(Env& env);
Instr* loadScope(Env& env);

// Guards that the native stack has room for a compiled callee.
void requireNativeRoom(Env& env);

}  // namespace tusk::translate
