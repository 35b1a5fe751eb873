#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace tusk::backend {

enum class CodeLabel : uint32_t {};

struct CodeAreas {
  std::vector<uint8_t> hot;
  std::vector<uint8_t> cold;
};

// An Assembler encodes instructions into one stream, hot code first. Jumps and padding stay out of
// that as *gaps* until their sizes are known. It provides kShortestJump, streamBytes(),
// paddingAt(address), sizeOfJump(gap) and fillGap(gap, out). A jump is taken if its JumpTest holds.
template <typename Assembler, typename JumpTest>
class CodeLayout {
 public:
  explicit CodeLayout(size_t expectedBytes) {
    labels_.reserve(expectedBytes / 8);
    gaps_.reserve(expectedBytes / 16);
  }

  CodeLabel newLabel() {
    labels_.emplace_back();
    return static_cast<CodeLabel>(labels_.size() - 1);
  }
  void bind(CodeLabel label) { labels_[indexOf(label)] = lastBound_ = here(); }
  // `other` is bound already.
  void bindLike(CodeLabel label, CodeLabel other) { labels_[indexOf(label)] = placeOf(other); }
  CodeLabel labelHere() {
    lastBound_ = here();
    return markHere();
  }
  // A label that nothing jumps to.
  CodeLabel markHere() {
    labels_.push_back(here());
    return static_cast<CodeLabel>(labels_.size() - 1);
  }

  void jump(CodeLabel target) {
    gaps_.push_back({here().offset, Gap::Kind::Jump, Assembler::kShortestJump, {}, target});
  }
  void jumpIf(JumpTest test, CodeLabel target) {
    gaps_.push_back({here().offset, Gap::Kind::JumpIf, Assembler::kShortestJump, test, target});
  }
  void alignLoop() { gaps_.push_back({here().offset, Gap::Kind::Padding}); }
  void startColdArea() {
    coldStart_ = gaps_.size();
    gaps_.push_back({here().offset, Gap::Kind::ColdStart});
  }

  // Valid once the code is linked.
  const uint8_t* addressOf(CodeLabel label) const {
    return reinterpret_cast<const uint8_t*>(addressOf(placeOf(label)));
  }

 protected:
  struct Place {
    uint32_t offset;  // In the stream.
    uint32_t gapsBefore;

    bool operator==(const Place&) const = default;
  };
  struct Gap {
    enum class Kind : uint8_t { Jump, JumpIf, Padding, ColdStart };

    uint32_t offset;
    Kind kind;
    uint8_t size = 0;
    JumpTest test{};
    CodeLabel target{};
  };

  Place here() const { return {assembler().streamBytes(), static_cast<uint32_t>(gaps_.size())}; }
  bool isJumpTarget() const { return lastBound_ == here(); }
  Place placeOf(CodeLabel label) const { return labels_[indexOf(label)]; }
  bool isCold(Place place) const { return place.gapsBefore > coldStart_; }
  const std::vector<Gap>& gaps() const { return gaps_; }

  int64_t addressOf(Place place) const { return place.offset + shifts_[place.gapsBefore]; }
  int64_t startOfGap(size_t gap) const { return gaps_[gap].offset + shifts_[gap]; }
  int64_t endOfHotArea() const { return startOfGap(coldStart_); }

  // Gives each gap its size, and so each place its address. Jumps only grow, so the rounds end.
  void settle(const uint8_t* hotAddress, const uint8_t* coldAddress) {
    shifts_.resize(gaps_.size() + 1);
    do {
      placeGaps(reinterpret_cast<int64_t>(hotAddress), reinterpret_cast<int64_t>(coldAddress));
    } while (widenJumps());
  }

  CodeAreas assemble(const uint8_t* stream) {
    CodeAreas areas;
    areas.hot.resize(endOfHotArea() - shifts_[0]);
    areas.cold.resize(addressOf(here()) - gaps_[coldStart_].offset - shifts_[coldStart_ + 1]);
    uint8_t* out = areas.hot.data();
    const uint8_t* next = stream;
    for (size_t index = 0; index < gaps_.size(); ++index) {
      const Gap& gap = gaps_[index];
      out = std::copy(next, stream + gap.offset, out);
      next = stream + gap.offset;
      if (gap.kind == Gap::Kind::ColdStart) {
        out = areas.cold.data();
      } else {
        static_cast<Assembler*>(this)->fillGap(index, out);
        out += gap.size;
      }
    }
    std::copy(next, stream + here().offset, out);
    return areas;
  }

 private:
  const Assembler& assembler() const { return *static_cast<const Assembler*>(this); }
  static uint32_t indexOf(CodeLabel label) { return static_cast<uint32_t>(label); }

  void placeGaps(int64_t hotAddress, int64_t coldAddress) {
    int64_t shift = shifts_[0] = hotAddress;
    for (size_t index = 0; index < gaps_.size(); ++index) {
      Gap& gap = gaps_[index];
      if (gap.kind == Gap::Kind::ColdStart) shift = coldAddress - gap.offset;
      if (gap.kind == Gap::Kind::Padding) gap.size = Assembler::paddingAt(gap.offset + shift);
      shifts_[index + 1] = shift += gap.size;
    }
  }

  bool widenJumps() {
    bool changed = false;
    for (size_t index = 0; index < gaps_.size(); ++index) {
      Gap& gap = gaps_[index];
      if (gap.kind != Gap::Kind::Jump && gap.kind != Gap::Kind::JumpIf) continue;
      const uint8_t size = assembler().sizeOfJump(index);
      changed |= size > gap.size;
      gap.size = std::max(gap.size, size);
    }
    return changed;
  }

  std::vector<Place> labels_;
  std::vector<Gap> gaps_;
  std::vector<int64_t> shifts_;  // From an offset to an address, by the number of gaps before it.
  size_t coldStart_ = 0;         // The index of that gap.
  Place lastBound_{};
};

}  // namespace tusk::backend
