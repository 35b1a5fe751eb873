#include <aarch64/instructions-aarch64.h>

#include "backend/arm64/encoder.h"
#include "backend/processor.h"

namespace tusk::backend {
namespace {

int64_t growthOfStack(const a64::Instruction& instruction) {
  if (instruction.GetRn() != kStackPointer) return 0;
  if (instruction.Mask(a64::LoadStorePreIndexMask) == a64::STR_x_pre ||
      instruction.Mask(a64::LoadStorePostIndexMask) == a64::LDR_x_post)
    return -instruction.GetImmLS();
  if (instruction.GetRd() != kStackPointer) return 0;
  const int64_t constant = instruction.GetImmAddSub() << (12 * instruction.GetImmAddSubShift());
  const uint32_t kind = instruction.Mask(a64::AddSubImmediateMask);
  return kind == a64::SUB_x_imm ? constant : kind == a64::ADD_x_imm ? -constant : 0;
}

bool endsPath(const a64::Instruction& instruction) {
  const uint32_t throughRegister = instruction.Mask(a64::UnconditionalBranchToRegisterMask);
  return instruction.Mask(a64::UnconditionalBranchMask) == a64::B || throughRegister == a64::BR ||
         throughRegister == a64::RET;
}

}  // namespace

std::vector<StackDepth> findStackDepths(std::span<const uint8_t> code, uint32_t frameBytes,
                                        bool beginsWithEntry) {
  uint32_t depth = beginsWithEntry ? 0 : frameBytes;
  bool hasSavedLink = !beginsWithEntry;
  std::vector<StackDepth> depths{{0, depth, depth}};
  for (uint32_t offset = 0; offset < code.size();) {
    const auto& instruction = *reinterpret_cast<const a64::Instruction*>(&code[offset]);
    offset += kInstructionBytes;
    depth += growthOfStack(instruction);
    if (instruction.IsLoadOrStore() && instruction.GetRt() == kLink)
      hasSavedLink = instruction.IsStore();
    if (endsPath(instruction)) {
      // What follows is reached by a jump, and every jump is made with the plain frame.
      depth = frameBytes;
      hasSavedLink = true;
    }
    const uint32_t link = hasSavedLink ? frameBytes : 0;
    if (depth != depths.back().stackPointer || link != depths.back().returnAddress)
      depths.push_back({offset, depth, link});
  }
  return depths;
}

}  // namespace tusk::backend
