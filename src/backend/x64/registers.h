#pragma once

#include <cstdint>

namespace tusk::backend {

// A general register by its encoding, or 16 + an XMM register's.
using Reg = uint8_t;
// A bit for each Reg.
using RegisterSet = uint32_t;

inline constexpr Reg kRax = 0, kRcx = 1, kRdx = 2, kRbx = 3, kRsp = 4, kRbp = 5, kRsi = 6, kRdi = 7;
inline constexpr Reg kR8 = 8, kR9 = 9, kR12 = 12, kR13 = 13, kR15 = 15, kFirstDouble = 16;
inline constexpr int kRegisterCount = 32;

inline constexpr Reg kStackPointer = kRsp, kFramePointer = 14;
// Only with a ThreadModel; else it is allocated like any other.
inline constexpr Reg kThreadPointer = kR15;
// These hold nothing from one machine instruction to the next.
inline constexpr Reg kScratch = 11, kDoubleScratch = kFirstDouble + 15;

// Empty for what is not a register.
constexpr RegisterSet setOf(Reg reg) { return static_cast<RegisterSet>(uint64_t{1} << reg); }

inline constexpr RegisterSet kWordRegisters =
    0xffff & ~(setOf(kRsp) | setOf(kFramePointer) | setOf(kScratch));
inline constexpr RegisterSet kDoubleRegisters = 0xffff0000 & ~setOf(kDoubleScratch);
inline constexpr RegisterSet kCalleeSaved =
    setOf(kRbx) | setOf(kRbp) | setOf(kR12) | setOf(kR13) | setOf(kR15);
inline constexpr RegisterSet kDivisionRegisters = setOf(kRax) | setOf(kRdx);

inline constexpr Reg kWordArguments[] = {kRdi, kRsi, kRdx, kRcx, kR8, kR9};
inline constexpr Reg kWordResults[] = {kRax, kRdx};

// Of the native frame.
inline constexpr int kWordsBelowSlots = 0;

}  // namespace tusk::backend
