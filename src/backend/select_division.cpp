#include <bit>

#include "backend/selection.h"

namespace tusk::backend {
namespace {

Operand constant(int64_t value) { return Operand::constant(value); }

// n / divisor is (n * multiplier) >> (64 + shift), plus one for a negative n (Granlund and
// Montgomery, "Division by Invariant Integers using Multiplication").
struct Reciprocal {
  uint64_t multiplier;
  int shift;
};

Reciprocal reciprocalOf(uint64_t divisor) {
  for (int shift = 0;; ++shift) {
    const __uint128_t power = __uint128_t{1} << (64 + shift);
    const __uint128_t multiplier = power / divisor + 1;
    const __uint128_t error = multiplier * divisor - power;
    if (error <= __uint128_t{2} << shift) return {static_cast<uint64_t>(multiplier), shift};
  }
}

Operand divideByReciprocal(Selection& s, Operand dividend, uint64_t divisor) {
  const auto [multiplier, shift] = reciprocalOf(divisor);
  Operand product = selectHighProduct(s, dividend, multiplier);
  // The signed multiplication took such a multiplier to be 2^64 less.
  if (multiplier > INT64_MAX) product = s.compute(Opcode::Add, {product, dividend});
  if (shift != 0) product = s.compute(Opcode::Sar, {product, constant(shift)});
  return s.compute(Opcode::Sub, {product, s.compute(Opcode::Sar, {dividend, constant(63)})});
}

// Adds 2^bits - 1 to a negative dividend, so that dropping the low bits rounds toward zero.
Operand biasTowardZero(Selection& s, Operand dividend, int bits) {
  const Operand sign = bits == 1 ? dividend : s.compute(Opcode::Sar, {dividend, constant(63)});
  return s.compute(Opcode::Add, {s.compute(Opcode::Shr, {sign, constant(64 - bits)}), dividend});
}

void selectByConstant(Selection& s, const ir::Instr& instr, int64_t divisor) {
  const uint64_t magnitude = divisor < 0 ? -static_cast<uint64_t>(divisor) : divisor;
  const bool isPowerOfTwo = std::has_single_bit(magnitude);
  const int bits = std::countr_zero(magnitude);
  const Operand dividend = s.registerOrSlot(instr.args[0]);
  if (instr.is(ir::Op::Mod)) {
    const Operand multiple =
        isPowerOfTwo
            ? s.compute(Opcode::And, {biasTowardZero(s, dividend, bits), s.immediate(-magnitude)})
            : s.compute(Opcode::Mul,
                        {divideByReciprocal(s, dividend, magnitude), s.immediate(magnitude)});
    s.emit(Opcode::Sub, s.result(&instr), {dividend, multiple});
    return;
  }
  const Operand quotient =
      isPowerOfTwo ? s.compute(Opcode::Sar, {biasTowardZero(s, dividend, bits), constant(bits)})
                   : divideByReciprocal(s, dividend, magnitude);
  if (divisor < 0) {
    s.emit(Opcode::Sub, s.result(&instr), {constant(0), quotient});
  } else {
    s.emit(Opcode::Move, s.result(&instr), {quotient});
  }
}

}  // namespace

void selectDivision(Selection& s, const ir::Instr& instr) {
  const ir::Instr* divisor = instr.args[1];
  if (divisor->isConst() && (divisor->imm > 1 || divisor->imm < -1)) {
    return selectByConstant(s, instr, divisor->imm);
  }
  selectHardwareDivision(s, instr);
}

}  // namespace tusk::backend
