#pragma once

#include "backend/machine_ir.h"

namespace tusk::backend {

// Add, Sub, And, Or and Xor can shift their second input. Their Instruction::imm then holds this.
struct ShiftedOperand {
  Opcode op;  // Shl, Shr or Sar.
  int count;

  static ShiftedOperand of(const Instruction& instruction) {
    return {static_cast<Opcode>(instruction.imm >> 8), static_cast<uint8_t>(instruction.imm)};
  }
  int64_t packed() const { return static_cast<int64_t>(op) << 8 | count; }
};

}  // namespace tusk::backend
