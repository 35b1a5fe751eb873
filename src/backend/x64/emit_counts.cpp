#include "backend/emit_rules.h"
#include "backend/refcount_layout.h"

namespace tusk::backend {

using namespace Xbyak::util;

void jumpIfUncounted(Emitter& e, const Operand& tag, CodeLabel target) {
  if (isRegister(tag.reg)) {
    e.as.test(gpr(tag.reg, 32), ir::kCountedTagBit);
  } else {
    e.as.test(*e.place(tag, 8, 1), ir::kCountedTagBit >> 8);
  }
  e.as.jumpIf(Flags::E, target);
}

void emitIncrement(Emitter& e, Reg counted) {
  e.as.inc(dword[gpr64(counted) + refcount::kCountOffset]);
}

void emitDecrement(Emitter& e, Reg counted, CodeLabel atZero) {
  e.as.dec(dword[gpr64(counted) + refcount::kCountOffset]);
  e.as.jumpIf(Flags::E, atZero);
}

void emitRootCheck(Emitter& e, Reg counted, ir::RootCheck check, const SlowPath& path) {
  const Xbyak::Address typeInfo = dword[gpr64(counted) + refcount::kTypeInfoOffset];
  e.as.test(typeInfo, refcount::kNeedsNoRootMask);
  e.as.jumpIf(Flags::E, path.entry);
  if (check == ir::RootCheck::Direct) return;
  e.as.cmp(typeInfo, refcount::kReferenceTypeInfo);
  e.as.jumpIf(Flags::E, path.referenceEntry);
}

void jumpIfContentIsUncollectable(Emitter& e, Reg reference, CodeLabel target) {
  e.as.test(byte[gpr64(reference) + refcount::kContentFlagsOffset], refcount::kCollectableFlag);
  e.as.jumpIf(Flags::E, target);
}

}  // namespace tusk::backend
