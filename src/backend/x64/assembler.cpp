#include "backend/x64/assembler.h"

#include <algorithm>
#include <cstring>

namespace tusk::backend {
namespace {

constexpr uint8_t kShortJumpSize = 2;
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
    : CodeGenerator{expectedBytes, Xbyak::AutoGrow, &heapAllocator} {
  labels_.reserve(expectedBytes / 8);
  gaps_.reserve(expectedBytes / 16);
  relocations_.reserve(expectedBytes / 32);
}

CodeLabel Assembler::newLabel() {
  labels_.emplace_back();
  return static_cast<CodeLabel>(labels_.size() - 1);
}

CodeLabel Assembler::labelHere() {
  labels_.push_back(here());
  return static_cast<CodeLabel>(labels_.size() - 1);
}

void Assembler::jump(CodeLabel target) {
  gaps_.push_back({here().offset, Gap::Kind::Jump, kShortJumpSize, Flags::O, target});
}

void Assembler::jumpIf(Flags flags, CodeLabel target) {
  gaps_.push_back({here().offset, Gap::Kind::JumpIf, kShortJumpSize, flags, target});
}

void Assembler::transferTo(uint8_t opcode, const void* target) {
  db(opcode);
  dd(0);
  relocations_.push_back({here(), here().offset - 4, target});
}

void Assembler::jumpTo(const void* target) { transferTo(0xe9, target); }
void Assembler::callTo(const void* target) { transferTo(0xe8, target); }

void Assembler::alignLoop() { gaps_.push_back({here().offset, Gap::Kind::Padding}); }

void Assembler::startColdArea() {
  coldStart_ = gaps_.size();
  gaps_.push_back({here().offset, Gap::Kind::ColdStart});
}

// The bytes before a displacement end in a ModRM byte for rip, which the placeholder does not hold.
void Assembler::aimPlaceholder(size_t start, const void* target) {
  while (std::memcmp(getCode() + start, &kPlaceholder, sizeof kPlaceholder) != 0) ++start;
  relocations_.push_back({here(), static_cast<uint32_t>(start), target});
}

const uint8_t* Assembler::addressOf(CodeLabel label) const {
  return reinterpret_cast<const uint8_t*>(addressOf(labels_[static_cast<uint32_t>(label)]));
}

int64_t Assembler::distanceOfJump(size_t gap) const {
  const int64_t end = gaps_[gap].offset + shifts_[gap + 1];
  return reinterpret_cast<int64_t>(addressOf(gaps_[gap].target)) - end;
}

void Assembler::placeGaps(int64_t hotAddress, int64_t coldAddress) {
  int64_t shift = shifts_[0] = hotAddress;
  for (size_t index = 0; index < gaps_.size(); ++index) {
    Gap& gap = gaps_[index];
    if (gap.kind == Gap::Kind::ColdStart) shift = coldAddress - gap.offset;
    if (gap.kind == Gap::Kind::Padding) {
      const int padding = -(gap.offset + shift) & (kLoopAlignment - 1);
      gap.size = padding <= kMostPadding ? padding : 0;
    }
    shifts_[index + 1] = shift += gap.size;
  }
}

// Jumps only grow, so the rounds end.
bool Assembler::widenJumps() {
  bool changed = false;
  for (size_t index = 0; index < gaps_.size(); ++index) {
    Gap& gap = gaps_[index];
    if (gap.size != kShortJumpSize || gap.kind == Gap::Kind::Padding) continue;
    const int64_t distance = distanceOfJump(index);
    if (distance == static_cast<int8_t>(distance)) continue;
    gap.size = gap.kind == Gap::Kind::Jump ? 5 : 6;
    changed = true;
  }
  return changed;
}

void Assembler::fillGap(size_t index, uint8_t* out) const {
  const Gap& gap = gaps_[index];
  if (gap.kind == Gap::Kind::Padding) return putNop(out, gap.size);
  const bool always = gap.kind == Gap::Kind::Jump;
  const auto flags = static_cast<uint8_t>(gap.flags);
  if (gap.size == kShortJumpSize) {
    out[0] = always ? 0xeb : 0x70 | flags;
    out[1] = distanceOfJump(index);
    return;
  }
  if (!always) *out++ = 0x0f;
  *out++ = always ? 0xe9 : 0x80 | flags;
  putInt32(out, distanceOfJump(index));
}

Assembler::Areas Assembler::link(const uint8_t* hotAddress, const uint8_t* coldAddress) {
  const auto hot = reinterpret_cast<int64_t>(hotAddress);
  const auto cold = reinterpret_cast<int64_t>(coldAddress);
  shifts_.resize(gaps_.size() + 1);
  do {
    placeGaps(hot, cold);
  } while (widenJumps());
  for (const Relocation& relocation : relocations_) {
    putInt32(top_ + relocation.fieldOffset,
             reinterpret_cast<int64_t>(relocation.target) - addressOf(relocation.end));
  }

  Areas areas;
  areas.hot.resize(gaps_[coldStart_].offset + shifts_[coldStart_] - hot);
  areas.cold.resize(addressOf(here()) - cold);
  uint8_t* out = areas.hot.data();
  const uint8_t* next = top_;
  for (size_t index = 0; index < gaps_.size(); ++index) {
    const Gap& gap = gaps_[index];
    out = std::copy<const uint8_t*>(next, top_ + gap.offset, out);
    next = top_ + gap.offset;
    if (gap.kind == Gap::Kind::ColdStart) {
      out = areas.cold.data();
    } else {
      fillGap(index, out);
      out += gap.size;
    }
  }
  std::copy(next, getCurr(), out);
  return areas;
}

}  // namespace tusk::backend
