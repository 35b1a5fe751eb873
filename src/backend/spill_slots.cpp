#include "backend/spill_slots.h"

#include <algorithm>
#include <bitset>
#include <stdexcept>

namespace tusk::backend {
namespace {

// In SSA form, choosing at each definition in dominance order needs no more slots than there are
// spilled values live at once.
class SlotAssigner {
 public:
  explicit SlotAssigner(Function& f) : f_{f} {}

  void visit(const Block& block) {
    used_.reset();
    for (const LiveValue& live : f_.liveIn(block)) {
      if (f_.values[live.value].spilled) used_.set(f_.values[live.value].slot);
    }
    for (const Operand& param : f_.params(block)) define(param);
    for (const Instruction& instruction : f_.body(block)) {
      for (const Operand& use : f_.uses(instruction)) {
        if (use.isVariable() && use.dies() && f_.values[use.value()].spilled) {
          used_.reset(f_.values[use.value()].slot);
        }
      }
      for (const Operand& result : f_.results(instruction)) define(result);
    }
  }

 private:
  bool isFree(uint32_t slot) const { return slot != kNone && !used_[slot]; }

  uint32_t firstFree() const {
    for (uint32_t slot = 0; slot < kMaxSpillSlots; ++slot) {
      if (!used_[slot]) return slot;
    }
    throw std::runtime_error{"the spill area is larger than 4 KB"};
  }

  // An argument and its parameter share a slot where they can, which saves a copy. Until the
  // parameter is defined, its slot is only a suggestion.
  void define(const Operand& operand) {
    ValueInfo& info = f_.values[operand.value()];
    if (!info.spilled) return;
    uint32_t none = kNone;
    uint32_t& shared = info.passedTo == kNone ? none : f_.values[info.passedTo].slot;
    if (!isFree(info.slot)) info.slot = isFree(shared) ? shared : firstFree();
    if (shared == kNone) shared = info.slot;
    used_.set(info.slot);
    f_.slotCount = std::max(f_.slotCount, info.slot + 1);
  }

  Function& f_;
  std::bitset<kMaxSpillSlots> used_;
};

}  // namespace

void assignSpillSlots(Function& f) {
  if (std::ranges::none_of(f.values, &ValueInfo::spilled)) return;
  SlotAssigner assigner{f};
  for (const Block& block : f.blocks) assigner.visit(block);
}

}  // namespace tusk::backend
