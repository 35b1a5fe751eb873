#include <aarch64/decoder-aarch64.h>
#include <aarch64/disasm-aarch64.h>
#include <fmt/core.h>

#include "backend/arm64/encoder.h"
#include "backend/codegen.h"

namespace tusk::backend {
namespace {

// Shows where a jump leads, without its distance.
class Lister : public a64::Disassembler {
 protected:
  void AppendPCRelativeOffsetToOutput(const a64::Instruction* /*at*/, int64_t /*offset*/) override {
  }
  void AppendCodeRelativeAddressToOutput(const a64::Instruction* /*at*/,
                                         const void* address) override {
    AppendToOutput("0x%" PRIx64, CodeRelativeAddress(address));
  }
};

}  // namespace

std::string disassemble(std::span<const uint8_t> code, const uint8_t* address) {
  // Making one takes longer than a listing does.
  thread_local a64::Decoder decoder;
  Lister lister;
  decoder.AppendVisitor(&lister);
  std::string text;
  for (size_t offset = 0; offset + kInstructionBytes <= code.size(); offset += kInstructionBytes) {
    const auto* instruction = reinterpret_cast<const a64::Instruction*>(&code[offset]);
    const auto here = reinterpret_cast<int64_t>(address + offset);
    lister.MapCodeAddress(here, instruction);
    decoder.Decode(instruction);
    std::string line = lister.GetOutput();
    if (const size_t gap = line.find("  "); gap != std::string::npos) line.erase(gap, 1);
    text += fmt::format("{:x}  {}\n", here, line);
  }
  decoder.RemoveVisitor(&lister);
  return text;
}

}  // namespace tusk::backend
