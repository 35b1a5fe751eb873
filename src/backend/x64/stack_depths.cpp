#include <Zydis/Zydis.h>

#include "backend/processor.h"

namespace tusk::backend {
namespace {

constexpr uint32_t kReturnAddressBytes = 8;

uint32_t depthAfter(ZydisMnemonic mnemonic, const ZydisDecodedOperand* operands, uint32_t depth,
                    uint32_t plain) {
  const bool onRegister = operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER;
  const bool onStackPointer = onRegister && operands[0].reg.value == ZYDIS_REGISTER_RSP;
  switch (mnemonic) {
    case ZYDIS_MNEMONIC_PUSH:
      // A pushed constant is a stub's sync record, which counts as a part of the stub's frame.
      return onRegister ? depth + 8 : depth;
    case ZYDIS_MNEMONIC_POP:
      return depth - 8;
    case ZYDIS_MNEMONIC_SUB:
      return onStackPointer ? depth + operands[1].imm.value.u : depth;
    case ZYDIS_MNEMONIC_ADD:
      return onStackPointer ? depth - operands[1].imm.value.u : depth;
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_JMP:
      // What follows is reached by a jump, and every jump is made with the plain frame.
      return plain;
    default:
      return depth;
  }
}

}  // namespace

std::vector<StackDepth> findStackDepths(std::span<const uint8_t> code, uint32_t frameBytes,
                                        bool beginsWithEntry) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  const uint32_t plain = kReturnAddressBytes + frameBytes;
  std::vector<StackDepth> depths{
      {0, beginsWithEntry ? kReturnAddressBytes : plain, kReturnAddressBytes}};
  ZydisDecodedInstruction instruction;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT] = {};
  for (uint32_t offset = 0; ZYAN_SUCCESS(ZydisDecoderDecodeFull(
           &decoder, code.data() + offset, code.size() - offset, &instruction, operands));) {
    offset += instruction.length;
    const uint32_t bytes =
        depthAfter(instruction.mnemonic, operands, depths.back().stackPointer, plain);
    if (bytes != depths.back().stackPointer) depths.push_back({offset, bytes, kReturnAddressBytes});
  }
  return depths;
}

}  // namespace tusk::backend
