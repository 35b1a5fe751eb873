#pragma once

#include <aarch64/assembler-aarch64.h>

#include <array>
#include <cstdint>
#include <vector>

#include "backend/target.h"

namespace tusk::backend {

namespace a64 = vixl::aarch64;

inline constexpr int kInstructionBytes = 4;

inline a64::Register gpr(Reg reg, int bits = 64) { return {reg, bits > 32 ? 64 : 32}; }
inline a64::VRegister fpr(Reg reg) { return a64::VRegister{reg - kFirstDouble, 64}; }

// Collects what VIXL encodes. Its own buffer can grow only by system calls.
class Encoder {
 public:
  explicit Encoder(size_t expectedWords) { words_.reserve(expectedWords); }

  // For one instruction, whose operands may emit a few others first.
  a64::Assembler* operator->() {
    drain();
    return &vixl_;
  }

  size_t size() const { return words_.size() + vixl_.GetCursorOffset() / kInstructionBytes; }
  std::vector<uint32_t>& words() {
    drain();
    return words_;
  }

 private:
  void drain() {
    const size_t count = vixl_.GetCursorOffset() / kInstructionBytes;
    for (size_t index = 0; index < count; ++index) words_.push_back(buffer_[index]);
    vixl_.GetBuffer()->Rewind(0);
  }

  std::vector<uint32_t> words_;
  std::array<uint32_t, 32> buffer_{};
  a64::Assembler vixl_{reinterpret_cast<vixl::byte*>(buffer_.data()), sizeof buffer_};
};

}  // namespace tusk::backend
