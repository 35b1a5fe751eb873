#pragma once

// Each target's Emitter is an Emission with load(), call() and an Assembler named `as`. That is a
// CodeLayout which can also link(), and callTo() or jumpTo() a stub.
#if defined(__aarch64__)
#include "backend/arm64/emitter.h"
#else
#include "backend/x64/emitter.h"
#endif

namespace tusk::backend {

// The target's rules.

void emitLoad(Emitter& e, const Instruction& instruction);
void emitStore(Emitter& e, const Instruction& instruction);
void emitArithmetic(Emitter& e, const Instruction& instruction);
void emitShift(Emitter& e, const Instruction& instruction);
void emitDivision(Emitter& e, const Instruction& instruction);
void emitDoubleArithmetic(Emitter& e, const Instruction& instruction);
void emitDoubleUnary(Emitter& e, const Instruction& instruction);
// Takes back a checked operation that overwrote a value that its exit needs.
void emitUndo(Emitter& e, const Instruction& instruction);

// Jumps to `target` if the instruction's condition is `outcome`.
void emitJumpIf(Emitter& e, const Instruction& instruction, bool outcome, CodeLabel target);
void emitSetIf(Emitter& e, const Instruction& instruction);
void emitSelect(Emitter& e, const Instruction& instruction);
void emitTableJump(Emitter& e, const uint8_t* table, Reg index);

void emitPreservingCall(Emitter& e, const Instruction& instruction);
void emitCallTo(Emitter& e, const Operand& target);
void emitJumpTo(Emitter& e, const Operand& target);
void emitNativeReturn(Emitter& e);

void jumpIfUncounted(Emitter& e, const Operand& tag, CodeLabel target);
void emitIncrement(Emitter& e, Reg counted);
void emitDecrement(Emitter& e, Reg counted, CodeLabel atZero);
void emitRootCheck(Emitter& e, Reg counted, ir::RootCheck check, const SlowPath& path);
void jumpIfContentIsUncollectable(Emitter& e, Reg reference, CodeLabel target);
// Loads a Resolve's word into its result.
void emitResolvedWord(Emitter& e, const Instruction& instruction, CodeLabel ifZero);

// The rules that all targets share.

void emitCall(Emitter& e, const Instruction& instruction);
void emitCallPhp(Emitter& e, const Instruction& instruction);
void emitReturn(Emitter& e, const Instruction& instruction);
void emitTailJump(Emitter& e, const Instruction& instruction);

// The label of the current instruction's exit stub.
CodeLabel deferExit(Emitter& e);
void emitExit(Emitter& e, const Instruction& instruction);
void emitRefcount(Emitter& e, const Instruction& instruction);
void emitSlowCall(Emitter& e, const Instruction& instruction);
void emitResolve(Emitter& e, const Instruction& instruction);
void emitSlowPath(Emitter& e, const SlowPath& path);

}  // namespace tusk::backend
