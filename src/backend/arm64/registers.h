#pragma once

#include <cstdint>

namespace tusk::backend {

// A general register by its encoding, or 32 + a floating-point register's.
using Reg = uint8_t;
// A bit for each Reg.
using RegisterSet = uint64_t;

inline constexpr Reg kX0 = 0, kX1 = 1, kX2 = 2, kX19 = 19, kLink = 30, kFirstDouble = 32;
inline constexpr int kRegisterCount = 64;

// One encoding: the first is meant as the base of an address, and the second as a value.
inline constexpr Reg kStackPointer = 31, kZero = 31;
// The engine pins its frame and its opline to these. The second holds the thread's pointer or the
// anchor, and is never allocated.
inline constexpr Reg kFramePointer = 27, kThreadPointer = 28;

// These hold nothing from one machine instruction to the next. An operation's first operand goes
// into kScratch and its second into kOtherScratch, if they are in no register.
inline constexpr Reg kScratch = 17, kOtherScratch = 15, kDoubleScratch = kFirstDouble + 31;
// Any jump or call may change this one. With branch target identification, only a jump through x16
// or x17 may land at the start of a C function.
inline constexpr Reg kAddressScratch = 16;

// Empty for what is not a register.
constexpr RegisterSet setOf(Reg reg) { return reg < kRegisterCount ? RegisterSet{1} << reg : 0; }
constexpr RegisterSet setOf(Reg first, Reg last) { return (setOf(last) << 1) - setOf(first); }

// x18 is the platform's, and x29 links the frames of C.
inline constexpr RegisterSet kCalleeSaved = setOf(19, 26);
inline constexpr RegisterSet kWordRegisters = setOf(0, 14) | kCalleeSaved;
// Without d8 to d15, which each entry from C would have to save.
inline constexpr RegisterSet kDoubleRegisters =
    setOf(kFirstDouble, kFirstDouble + 7) | setOf(kFirstDouble + 16, kFirstDouble + 30);

// No instruction has fixed registers.
inline constexpr RegisterSet kDivisionRegisters = 0;

inline constexpr Reg kWordArguments[] = {0, 1, 2, 3, 4, 5};
inline constexpr Reg kWordResults[] = {kX0, kX1};

// Of the native frame: the return address.
inline constexpr int kWordsBelowSlots = 1;
// The processor faults on an access through a stack pointer that is aligned to less.
inline constexpr int kStackAlignment = 16;

}  // namespace tusk::backend
