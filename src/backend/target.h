#pragma once

#include <bit>
#include <cstdint>

// The processor that Tusk is built for. Its folder defines what these headers declare:
//
//   target.h       Reg, RegisterSet, the registers' roles, and Target
//   selection.h    the rules that select arithmetic and addresses
//   emit_rules.h   Emitter, Assembler, and a rule for each kind of machine instruction
//   codegen.h      generateStubs() and disassemble()
//   processor.h    what signals, debuggers and other cores need
//
// Its engine_stubs.S has the routines that jit/stubs.h and runtime/calls.h declare.
#if defined(__aarch64__)
#include "backend/arm64/target.h"
#else
#include "backend/x64/target.h"
#endif

namespace tusk::backend {

// Where else a value may be.
inline constexpr Reg kInSlot = kRegisterCount, kNowhere = kRegisterCount + 1;

inline constexpr RegisterSet kAllocatable = kWordRegisters | kDoubleRegisters;
inline constexpr RegisterSet kCallerSaved = kAllocatable & ~kCalleeSaved;
inline constexpr int kDoubleArgumentCount = 8;

constexpr bool isRegister(Reg reg) { return reg < kRegisterCount; }
constexpr bool holdsDoubles(Reg reg) { return reg >= kFirstDouble && reg < kRegisterCount; }
constexpr Reg firstOf(RegisterSet set) { return static_cast<Reg>(std::countr_zero(set)); }

template <typename Visit>
void forEachRegister(RegisterSet set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(firstOf(set));
}

constexpr bool fitsInt32(int64_t value) { return value == static_cast<int32_t>(value); }

}  // namespace tusk::backend
