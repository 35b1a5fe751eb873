#include <utility>

#include "backend/selection.h"

namespace tusk::backend {
namespace {

bool isScaling(const ir::Instr* value) {
  return value->is(ir::Op::Shl) && value->args[1]->isConst() && value->args[1]->imm >= 1 &&
         value->args[1]->imm <= 3;
}

}  // namespace

std::optional<AddressPattern> matchSum(const Selection& s, const ir::Instr& add, int64_t offset,
                                       ir::Width /*width*/) {
  AddressPattern address{add.args[0], add.args[1], 1, offset};
  if (isScaling(address.base) || frameOffsetOf(address.index)) {
    std::swap(address.base, address.index);
  }
  if (isScaling(address.index) && s.isCheapToSink(address.index)) {
    address.scale = 1 << address.index->args[1]->imm;
    address.index = address.index->args[0];
  }
  const auto absorbConstant = [&](const ir::Instr*& part, int scale) {
    if (!addsConstant(part) || !fitsInt32(addendOf(*part))) return;
    const int64_t sum = address.displacement + addendOf(*part) * scale;
    if (!fitsDisplacement(sum) || !(s.hasOneUse(part) || frameOffsetOf(part))) return;
    address.displacement = sum;
    part = part->args[0];
  };
  absorbConstant(address.base, 1);
  absorbConstant(address.index, address.scale);
  return address;
}

}  // namespace tusk::backend
