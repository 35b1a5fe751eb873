#include "backend/arm64/assembler.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace tusk::backend {
namespace {

constexpr int kHalfBits = 16;

unsigned log2Of(int bytes) { return std::countr_zero<unsigned>(bytes); }

a64::Register baseRegister(Reg reg) {
  if (reg == kStackPointer) return a64::sp;
  return gpr(reg);
}

a64::CPURegister dataRegister(Reg reg, int bytes) {
  if (holdsDoubles(reg)) return fpr(reg);
  return gpr(reg, 8 * bytes);
}

a64::MemOperand memoryAt(Address address, int bytes) {
  if (address.index == kNowhere) return a64::MemOperand{baseRegister(address.base), address.offset};
  return {baseRegister(address.base), gpr(address.index), a64::LSL,
          address.isScaled ? log2Of(bytes) : 0};
}

// A constant as 16-bit halves. movz or movn sets one and fills the rest, and movk sets each other.
struct Halves {
  explicit Halves(uint64_t value) : value{value}, bits{value <= UINT32_MAX ? 32 : 64} {
    filler = countOtherThan(UINT16_MAX) < countOtherThan(0) ? UINT16_MAX : 0;
  }

  uint16_t at(int shift) const { return static_cast<uint16_t>(value >> shift); }
  int countOtherThan(uint16_t half) const {
    int count = 0;
    for (int shift = 0; shift < bits; shift += kHalfBits) count += at(shift) != half;
    return count;
  }
  int moveCount() const { return std::max(countOtherThan(filler), 1); }
  bool isBetterAsMask() const {
    return moveCount() > 1 && a64::Assembler::IsImmLogical(value, bits);
  }

  uint64_t value;
  int bits;
  uint16_t filler;
};

}  // namespace

bool fitsOffset(int64_t offset, int bytes) {
  return a64::Assembler::IsImmLSScaled(offset, log2Of(bytes)) ||
         a64::Assembler::IsImmLSUnscaled(offset);
}

int lengthOfConstant(uint64_t value) {
  const Halves halves{value};
  return halves.isBetterAsMask() ? 1 : halves.moveCount();
}

void Assembler::moveConstant(Reg to, uint64_t value) {
  const Halves halves{value};
  const a64::Register reg = gpr(to, halves.bits);
  if (halves.isBetterAsMask()) return code_->orr(reg, gpr(kZero, halves.bits), value);
  int first = 0;
  while (first < halves.bits && halves.at(first) == halves.filler) first += kHalfBits;
  first %= halves.bits;
  if (halves.filler == 0) {
    code_->movz(reg, halves.at(first), first);
  } else {
    code_->movn(reg, static_cast<uint16_t>(~halves.at(first)), first);
  }
  for (int shift = first + kHalfBits; shift < halves.bits; shift += kHalfBits) {
    if (halves.at(shift) != halves.filler) code_->movk(reg, halves.at(shift), shift);
  }
}

void Assembler::addConstant(Reg to, Reg from, int64_t constant) {
  constexpr int64_t kLow = 0xfff, kHigh = 0xfff000;
  if (constant < -(kHigh | kLow) || constant > (kHigh | kLow)) {
    moveConstant(kAddressScratch, constant);
    return code_->add(baseRegister(to), baseRegister(from), gpr(kAddressScratch));
  }
  const auto addPart = [&](int64_t part) {
    const a64::Register source = baseRegister(std::exchange(from, to));
    constant < 0 ? code_->sub(baseRegister(to), source, part)
                 : code_->add(baseRegister(to), source, part);
  };
  if (const int64_t high = std::abs(constant) & kHigh; high != 0) addPart(high);
  if (const int64_t low = std::abs(constant) & kLow; low != 0 || from != to) addPart(low);
}

// If the last instruction is an access that `access` can be paired with, removes and returns it.
std::optional<Assembler::Access> Assembler::takeBackPartner(const Access& access) {
  const Access& last = lastAccess_;
  const Address& address = access.address;
  if (endOfLastAccess_ != here() || isJumpTarget() || last.isLoad != access.isLoad ||
      last.bytes != access.bytes || access.bytes < 4 ||
      holdsDoubles(last.reg) != holdsDoubles(access.reg))
    return std::nullopt;
  if (last.address.base != address.base || last.address.index != kNowhere ||
      address.index != kNowhere || std::abs(last.address.offset - address.offset) != access.bytes ||
      !a64::Assembler::IsImmLSPair(std::min(last.address.offset, address.offset),
                                   log2Of(access.bytes)))
    return std::nullopt;
  if (access.isLoad && (last.reg == address.base || last.reg == access.reg)) return std::nullopt;
  code_.words().pop_back();
  endOfLastAccess_.reset();
  return last;
}

void Assembler::append(const Access& access) {
  const int bytes = access.bytes;
  if (const std::optional<Access> partner = takeBackPartner(access)) {
    const bool ascends = partner->address.offset < access.address.offset;
    const Access& low = ascends ? *partner : access;
    const a64::CPURegister first = dataRegister(low.reg, bytes);
    const a64::CPURegister second = dataRegister(ascends ? access.reg : partner->reg, bytes);
    const a64::MemOperand memory = memoryAt(low.address, bytes);
    return access.isLoad ? code_->ldp(first, second, memory) : code_->stp(first, second, memory);
  }
  const a64::MemOperand memory = memoryAt(access.address, bytes);
  if (bytes >= 4) {
    const a64::CPURegister reg = dataRegister(access.reg, bytes);
    access.isLoad ? code_->ldr(reg, memory) : code_->str(reg, memory);
  } else if (const a64::Register reg = gpr(access.reg, 32); bytes == 2) {
    access.isLoad ? code_->ldrh(reg, memory) : code_->strh(reg, memory);
  } else {
    access.isLoad ? code_->ldrb(reg, memory) : code_->strb(reg, memory);
  }
  lastAccess_ = access;
  endOfLastAccess_ = here();
}

void Assembler::loadSigned(Reg to, Address from, int bytes) {
  const a64::MemOperand memory = memoryAt(from, bytes);
  if (bytes == 4) return code_->ldrsw(gpr(to), memory);
  bytes == 2 ? code_->ldrsh(gpr(to), memory) : code_->ldrsb(gpr(to), memory);
}

}  // namespace tusk::backend
