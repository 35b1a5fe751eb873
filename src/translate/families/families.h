#pragma once

#include "translate/state/operands.h"

// The translations, by family. Each returns false, before it writes anything, to have the opline
// interpreted. docs/assumptions.md lists all that they take for granted without a guard.
namespace tusk::translate {

// arithmetic.cpp
bool translateBinary(Env& env);
bool translatePower(Env& env);
bool translateBitwiseNot(Env& env);

// comparisons.cpp
bool translateIdentity(Env& env);
bool translateLooseComparison(Env& env);
bool translateTypeCheck(Env& env);
bool translateBool(Env& env);

// branches.cpp
bool translateConditionalJump(Env& env);
bool translateCoalesce(Env& env);
bool translateJumpIfNull(Env& env);
bool translateSwitch(Env& env);

// variables.cpp
bool translateAssign(Env& env);
bool translateUpdate(Env& env);
bool translateCopy(Env& env);
bool translateFree(Env& env);
bool translateUnsetLocal(Env& env);
bool translateIssetLocal(Env& env);
bool translateAssignReference(Env& env);
bool translateBindGlobal(Env& env);
bool translateBindStatic(Env& env);

// strings.cpp
bool translateConcat(Env& env);
bool translateRope(Env& env);
bool translateStrlen(Env& env);
bool translateAssignCharacter(Env& env);

// array_reads.cpp
bool translateFetchElement(Env& env);
bool translateIssetElement(Env& env);
bool translateKeyExists(Env& env);
bool translateInArray(Env& env);
bool translateCount(Env& env);

// array_writes.cpp
bool translateFetchElementForWrite(Env& env);
bool translateAssignElement(Env& env);
bool translateUpdateElement(Env& env);
bool translateUnsetElement(Env& env);
bool translateArrayLiteral(Env& env);

// fixed_arrays.cpp
bool meetsOnlyFixedArrays(const Env& env);
bool translateFixedArrayAccess(Env& env);

// iteration.cpp
bool translateForeachReset(Env& env);
bool translateForeachFetch(Env& env);
bool translateForeachFetchByReference(Env& env);
bool translateForeachFree(Env& env);

// properties.cpp
bool translateFetchProperty(Env& env);
bool translateIssetProperty(Env& env);
bool translateFetchPropertyForWrite(Env& env);
bool translateAssignProperty(Env& env);
bool translateUpdateProperty(Env& env);

// property_handlers.cpp, for properties that are not in a slot that the name alone tells
bool translateFetchThroughHandler(Env& env);
bool translateIssetThroughHandler(Env& env);

// class_members.cpp
bool translateConstant(Env& env);
bool translateClassConstant(Env& env);
bool translateStaticProperty(Env& env);

// objects.cpp
bool translateNew(Env& env);
bool translateClone(Env& env);
bool translateFetchClass(Env& env);
bool translateInstanceOf(Env& env);
bool translateFetchThis(Env& env);
bool translateClassName(Env& env);
bool translateDeclareClosure(Env& env);
bool translateBindLexical(Env& env);

// callees.cpp
bool translateInitFunctionCall(Env& env);
bool translateInitMethodCall(Env& env);
bool translateInitStaticCall(Env& env);
bool translateInitClosureCall(Env& env);

// arguments.cpp
bool translateSend(Env& env);
bool translateCheckArgument(Env& env);
bool translateCheckGaps(Env& env);
bool translateReceive(Env& env);
bool translateArgumentCount(Env& env);

// placed_arguments.cpp
bool translateUnpack(Env& env);

// conversions.cpp
bool translateCast(Env& env);
bool translateGetType(Env& env);

// globals.cpp
bool translateReadGlobal(Env& env);

// calls.cpp
bool translateCall(Env& env);
// The whole call, for the current opline's read of a property.
void callGetHook(Env& env, const zend_function& hook, const Input& object, double share);

// builtins.cpp
bool translateFramelessJump(Env& env);
bool translateFramelessCall(Env& env);

// returns.cpp
bool translateVerifyReturn(Env& env);
bool translateReturn(Env& env);

// statements.cpp
bool translateEcho(Env& env);
bool translateFinallyCall(Env& env);
bool translateFinallyReturn(Env& env);
bool translateDefined(Env& env);

// errors.cpp
bool translateThrow(Env& env);
bool translateBeginSilence(Env& env);
bool translateEndSilence(Env& env);

// generators.cpp
bool translateYield(Env& env);
void prepareToSuspend(Env& env);

}  // namespace tusk::translate
