#include "backend/x64/assembler.h"

#include <cstring>

namespace tusk::backend {
namespace {

constexpr int kLoopAlignment = 16;
constexpr int kMostPadding = 10;

// The stream never runs, so it needs neither its own pages nor their protection changed.
struct HeapAllocator : Xbyak::Allocator {
  uint8_t* alloc(size_t size) override { return new uint8_t[size]; }
  void free(uint8_t* bytes) override { delete[] bytes; }
  bool useProtect() const override { return false; }
};

HeapAllocator heapAllocator;

void putInt32(uint8_t* out, int64_t value) {
  const auto field = static_cast<int32_t>(value);
  std::memcpy(out, &field, sizeof field);
}

// One instruction, whatever the size.
void putNop(uint8_t* out, int size) {
  constexpr uint8_t kNops[kMostPadding][kMostPadding] = {
      {0x90},
      {0x66, 0x90},
      {0x0f, 0x1f, 0x00},
      {0x0f, 0x1f, 0x40},
      {0x0f, 0x1f, 0x44},
      {0x66, 0x0f, 0x1f, 0x44},
      {0x0f, 0x1f, 0x80},
      {0x0f, 0x1f, 0x84},
      {0x66, 0x0f, 0x1f, 0x84},
      {0x66, 0x2e, 0x0f, 0x1f, 0x84},
  };
  if (size != 0) std::memcpy(out, kNops[size - 1], size);
}

}  // namespace

Assembler::Assembler(size_t expectedBytes)
    : CodeGenerator{expectedBytes, Xbyak::AutoGrow, &heapAllocator}, CodeLayout{expectedBytes} {
  relocations_.reserve(expectedBytes / 32);
}

void Assembler::transferTo(uint8_t opcode, const void* target) {
  db(opcode);
  dd(0);
  relocations_.push_back({here(), here().offset - 4, target});
}

void Assembler::jumpTo(const void* target) { transferTo(0xe9, target); }
void Assembler::callTo(const void* target) { transferTo(0xe8, target); }

// The bytes before a displacement end in a ModRM byte for rip, which the placeholder does not hold.
void Assembler::aimPlaceholder(size_t start, const void* target) {
  while (std::memcmp(getCode() + start, &kPlaceholder, sizeof kPlaceholder) != 0) ++start;
  relocations_.push_back({here(), static_cast<uint32_t>(start), target});
}

uint8_t Assembler::paddingAt(int64_t address) {
  const int padding = -address & (kLoopAlignment - 1);
  return padding <= kMostPadding ? padding : 0;
}

int64_t Assembler::distanceOfJump(size_t gap) const {
  return addressOf(placeOf(gaps()[gap].target)) - (startOfGap(gap) + gaps()[gap].size);
}

uint8_t Assembler::sizeOfJump(size_t index) const {
  const Gap& gap = gaps()[index];
  if (gap.size != kShortestJump) return gap.size;
  const int64_t distance = distanceOfJump(index);
  if (distance == static_cast<int8_t>(distance)) return kShortestJump;
  return gap.kind == Gap::Kind::Jump ? 5 : 6;
}

void Assembler::fillGap(size_t index, uint8_t* out) const {
  const Gap& gap = gaps()[index];
  if (gap.kind == Gap::Kind::Padding) return putNop(out, gap.size);
  const bool always = gap.kind == Gap::Kind::Jump;
  const auto flags = static_cast<uint8_t>(gap.test);
  if (gap.size == kShortestJump) {
    out[0] = always ? 0xeb : 0x70 | flags;
    out[1] = distanceOfJump(index);
    return;
  }
  if (!always) *out++ = 0x0f;
  *out++ = always ? 0xe9 : 0x80 | flags;
  putInt32(out, distanceOfJump(index));
}

CodeAreas Assembler::link(const uint8_t* hotAddress, const uint8_t* coldAddress) {
  settle(hotAddress, coldAddress);
  for (const Relocation& relocation : relocations_) {
    putInt32(top_ + relocation.fieldOffset,
             reinterpret_cast<int64_t>(relocation.target) - addressOf(relocation.end));
  }
  return assemble(top_);
}

}  // namespace tusk::backend
