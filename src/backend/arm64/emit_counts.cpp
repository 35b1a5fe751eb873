#include <bit>

#include "backend/emit_rules.h"
#include "backend/refcount_layout.h"

namespace tusk::backend {

void jumpIfUncounted(Emitter& e, const Operand& tag, CodeLabel target) {
  constexpr int kBit = std::countr_zero<uint64_t>(ir::kCountedTagBit);
  e.as.jumpIf(JumpTest::isClear(e.registerOf(tag, kScratch, 2), kBit), target);
}

void emitIncrement(Emitter& e, Reg counted) {
  const Address count{counted, refcount::kCountOffset};
  e.as.load(kScratch, count, 4);
  e.as->add(gpr(kScratch, 32), gpr(kScratch, 32), 1);
  e.as.store(kScratch, count, 4);
}

void emitDecrement(Emitter& e, Reg counted, CodeLabel atZero) {
  const Address count{counted, refcount::kCountOffset};
  e.as.load(kScratch, count, 4);
  e.as->sub(gpr(kScratch, 32), gpr(kScratch, 32), 1);
  e.as.store(kScratch, count, 4);
  e.as.jumpIf(JumpTest::isZero(kScratch, 32), atZero);
}

void emitRootCheck(Emitter& e, Reg counted, ir::RootCheck check, const SlowPath& path) {
  const a64::Register typeInfo = gpr(kScratch, 32);
  e.as.load(kScratch, {counted, refcount::kTypeInfoOffset}, 4);
  e.as.moveConstant(kOtherScratch, refcount::kNeedsNoRootMask);
  e.as->tst(typeInfo, gpr(kOtherScratch, 32));
  e.as.jumpIf(JumpTest::flags(a64::eq), path.entry);
  if (check == ir::RootCheck::Direct) return;
  e.as->cmp(typeInfo, refcount::kReferenceTypeInfo);
  e.as.jumpIf(JumpTest::flags(a64::eq), path.referenceEntry);
}

void jumpIfContentIsUncollectable(Emitter& e, Reg reference, CodeLabel target) {
  e.as.load(kScratch, {reference, refcount::kContentFlagsOffset}, 1);
  e.as.jumpIf(JumpTest::isClear(kScratch, std::countr_zero(refcount::kCollectableFlag)), target);
}

}  // namespace tusk::backend
