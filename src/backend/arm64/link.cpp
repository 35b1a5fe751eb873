// The part of the Assembler that knows addresses: jumps, veneers and relocations.
#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <tuple>

#include "backend/arm64/assembler.h"

namespace tusk::backend {
namespace {

constexpr uint32_t kNoVeneer = UINT32_MAX;
constexpr int kLoopAlignment = 16;
constexpr int kMostPadding = 8;
constexpr int kFarJumpBytes = 3 * kInstructionBytes;
// The bits of each kind of distance, which counts instructions or pages.
constexpr int kBranchBits = 26, kTestBits = 19, kBitTestBits = 14, kPageBits = 21;
constexpr int kPageShift = 12;

bool fitsSigned(int64_t value, int bits) { return value >> (bits - 1) == value >> 63; }
bool reaches(int64_t distance, int bits) { return fitsSigned(distance / kInstructionBytes, bits); }

int bitsOf(JumpTest test) {
  return test.kind == JumpTest::Kind::ClearBit ? kBitTestBits : kTestBits;
}

void putPage(Encoder& out, Reg to, int64_t address, int64_t target) {
  const int64_t pages = (target >> kPageShift) - (address >> kPageShift);
  if (!fitsSigned(pages, kPageBits)) throw std::logic_error{"an address is out of reach"};
  out->adrp(gpr(to), pages);
}

void putJump(Encoder& out, int64_t address, int64_t target, int bytes) {
  if (bytes == kInstructionBytes) return out->b((target - address) / kInstructionBytes);
  const a64::Register scratch = gpr(kAddressScratch);
  putPage(out, kAddressScratch, address, target);
  out->add(scratch, scratch, target & ((1 << kPageShift) - 1));
  out->br(scratch);
}

void putTest(Encoder& out, JumpTest test, int64_t distance) {
  const int64_t count = distance / kInstructionBytes;
  if (test.kind == JumpTest::Kind::Flags) {
    const auto condition = static_cast<a64::Condition>(test.detail);
    out->b(count, test.negated ? a64::InvertCondition(condition) : condition);
  } else if (test.kind == JumpTest::Kind::Zero) {
    const a64::Register reg = gpr(test.reg, test.detail);
    test.negated ? out->cbnz(reg, count) : out->cbz(reg, count);
  } else {
    const a64::Register reg = gpr(test.reg);
    test.negated ? out->tbnz(reg, test.detail, count) : out->tbz(reg, test.detail, count);
  }
}

void moveWords(Encoder& from, uint8_t* out) {
  std::vector<uint32_t>& words = from.words();
  std::ranges::copy(std::as_bytes(std::span{words}), reinterpret_cast<std::byte*>(out));
  words.clear();
}

// The far jumps behind one area's code.
class FarJumps {
 public:
  explicit FarJumps(int64_t start) : start_{start} {}

  int64_t addressFor(int64_t target) {
    const auto index = std::ranges::find(targets_, target) - targets_.begin();
    if (index == std::ssize(targets_)) targets_.push_back(target);
    return start_ + kFarJumpBytes * index;
  }

  void put(Encoder& out) const {
    for (int64_t address = start_; const int64_t target : targets_) {
      putJump(out, address, target, kFarJumpBytes);
      address += kFarJumpBytes;
    }
  }

 private:
  int64_t start_;
  std::vector<int64_t> targets_;
};

void appendWords(Encoder& from, std::vector<uint8_t>& area) {
  const size_t size = area.size();
  area.resize(size + from.size() * kInstructionBytes);
  moveWords(from, area.data() + size);
}

}  // namespace

void Assembler::relocate(Relocation::Kind kind, const void* target, Reg reg) {
  relocations_.push_back({here(), kind, reg, reinterpret_cast<int64_t>(target)});
  code_.words().push_back(0);
}

uint8_t Assembler::paddingAt(int64_t address) {
  const int padding = static_cast<int>(-address & (kLoopAlignment - 1));
  return padding <= kMostPadding ? padding : 0;
}

void Assembler::planVeneers(int64_t areaDistance) {
  const auto order = [](Place place) { return std::tuple{place.offset, place.gapsBefore}; };
  const auto needsOne = [&](uint32_t index) {
    const Gap& gap = gaps()[index];
    return gap.kind == Gap::Kind::JumpIf && !isCold({gap.offset, index}) &&
           isCold(placeOf(gap.target));
  };
  for (uint32_t index = 0; index < gaps().size(); ++index) {
    if (needsOne(index)) veneers_.push_back(placeOf(gaps()[index].target));
  }
  std::ranges::sort(veneers_, {}, order);
  veneers_.erase(std::ranges::unique(veneers_).begin(), veneers_.end());
  veneerOf_.assign(gaps().size(), kNoVeneer);
  for (uint32_t index = 0; index < gaps().size(); ++index) {
    if (!needsOne(index)) continue;
    const Place target = placeOf(gaps()[index].target);
    veneerOf_[index] =
        std::ranges::lower_bound(veneers_, order(target), {}, order) - veneers_.begin();
  }
  // No gap comes to more than a test, a far jump and a veneer.
  const auto mostBytes =
      static_cast<int64_t>(streamBytes() + gaps().size() * (kInstructionBytes + 2 * kFarJumpBytes));
  veneerBytes_ =
      reaches(std::abs(areaDistance) + mostBytes, kBranchBits) ? kInstructionBytes : kFarJumpBytes;
}

int64_t Assembler::destinationOf(size_t gap) const {
  if (veneerOf_[gap] == kNoVeneer) return addressOf(placeOf(gaps()[gap].target));
  return endOfHotArea() + int64_t{veneerBytes_} * veneerOf_[gap];
}

// A test that cannot reach is turned around, and skips a jump.
uint8_t Assembler::sizeOfJump(size_t index) const {
  const Gap& gap = gaps()[index];
  const int64_t distance = destinationOf(index) - startOfGap(index);
  const int testBytes = gap.kind == Gap::Kind::JumpIf ? kInstructionBytes : 0;
  if (testBytes != 0 && reaches(distance, bitsOf(gap.test))) return testBytes;
  return testBytes +
         (reaches(distance - testBytes, kBranchBits) ? kInstructionBytes : kFarJumpBytes);
}

void Assembler::fillGap(size_t index, uint8_t* out) {
  const Gap& gap = gaps()[index];
  const int64_t address = startOfGap(index);
  if (gap.kind == Gap::Kind::Padding) {
    for (int done = 0; done < gap.size; done += kInstructionBytes) patch_->nop();
  } else if (gap.kind == Gap::Kind::Jump) {
    putJump(patch_, address, destinationOf(index), gap.size);
  } else if (gap.size == kInstructionBytes) {
    putTest(patch_, gap.test, destinationOf(index) - address);
  } else {
    putTest(patch_, !gap.test, gap.size);
    putJump(patch_, address + kInstructionBytes, destinationOf(index),
            gap.size - kInstructionBytes);
  }
  moveWords(patch_, out);
}

CodeAreas Assembler::link(const uint8_t* hotAddress, const uint8_t* coldAddress) {
  planVeneers(coldAddress - hotAddress);
  settle(hotAddress, coldAddress);
  auto* stream = reinterpret_cast<uint8_t*>(code_.words().data());
  FarJumps fromHot{endOfHotArea() + veneerBytes_ * std::ssize(veneers_)};
  FarJumps fromCold{addressOf(here())};
  for (const auto& [place, kind, reg, target] : relocations_) {
    const int64_t address = addressOf(place);
    if (kind == Relocation::Kind::Page) {
      putPage(patch_, reg, address, target);
    } else {
      const int64_t next = reaches(target - address, kBranchBits)
                               ? target
                               : (isCold(place) ? fromCold : fromHot).addressFor(target);
      const int64_t count = (next - address) / kInstructionBytes;
      kind == Relocation::Kind::Call ? patch_->bl(count) : patch_->b(count);
    }
    moveWords(patch_, stream + place.offset);
  }

  CodeAreas areas = assemble(stream);
  for (int64_t address = endOfHotArea(); const Place target : veneers_) {
    putJump(patch_, address, addressOf(target), veneerBytes_);
    address += veneerBytes_;
  }
  fromHot.put(patch_);
  appendWords(patch_, areas.hot);
  fromCold.put(patch_);
  appendWords(patch_, areas.cold);
  return areas;
}

}  // namespace tusk::backend
