#include <Zydis/Zydis.h>
#include <fmt/core.h>

#include "backend/codegen.h"

namespace tusk::backend {

std::string disassemble(std::span<const uint8_t> code, const uint8_t* address) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  for (const auto padding : {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                             ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING}) {
    ZydisFormatterSetProperty(&formatter, padding, ZYDIS_PADDING_DISABLED);
  }

  std::string text;
  for (size_t offset = 0; offset < code.size();) {
    const auto here = reinterpret_cast<uintptr_t>(address) + offset;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, &code[offset], code.size() - offset,
                                           &instruction, operands))) {
      text += fmt::format("{:x}  db {:#04x}\n", here, code[offset++]);
      continue;
    }
    char line[256];
    ZydisFormatterFormatInstruction(&formatter, &instruction, operands,
                                    instruction.operand_count_visible, line, sizeof line, here,
                                    nullptr);
    text += fmt::format("{:x}  {}\n", here, line);
    offset += instruction.length;
  }
  return text;
}

}  // namespace tusk::backend
