#include "backend/arm64/emitter.h"

#include <bit>

namespace tusk::backend {
namespace {

constexpr int64_t kPageMask = 0xfff;
// What a store or a load can add to its base register by the way.
constexpr int kMostWriteBack = 255;

const void* asPointer(int64_t address) { return reinterpret_cast<const void*>(address); }

}  // namespace

// Any slow path is a call, so each translation saves its return address. It does not sign that.
Emitter::Emitter(Function& function, const Target& target, const Stubs& stubs,
                 const uint8_t* dataAddress)
    : Emission{function, target, stubs, dataAddress,
               vixl::AlignUp(kWordBytes * FrameNeeds{function}.words, kStackAlignment)},
      as{256 + 16 * function.instructions.size()} {}

// The cache's pages are not guarded (PROT_BTI), so an entry needs no landing pad.
void Emitter::enterFrame() {
  if (frameBytes() <= kMostWriteBack)
    return as->str(a64::lr, a64::MemOperand{a64::sp, -frameBytes(), a64::PreIndex});
  as.addConstant(kStackPointer, kStackPointer, -frameBytes());
  as->str(a64::lr, a64::MemOperand{a64::sp});
}

void Emitter::dropFrame() {
  if (frameBytes() <= kMostWriteBack)
    return as->ldr(a64::lr, a64::MemOperand{a64::sp, frameBytes(), a64::PostIndex});
  as->ldr(a64::lr, a64::MemOperand{a64::sp});
  as.addConstant(kStackPointer, kStackPointer, frameBytes());
}

void Emitter::passRecord(int32_t offset) { as.moveConstant(kOtherScratch, int64_t{offset}); }

std::optional<int64_t> Emitter::offsetFromAnchor(int64_t address) const {
  if (target.options.threads || target.options.anchor == nullptr) return std::nullopt;
  return static_cast<uint64_t>(address) - reinterpret_cast<uint64_t>(target.options.anchor);
}

Address Emitter::relative(Reg base, int64_t offset, int bytes) {
  if (fitsOffset(offset, bytes)) return {base, offset};
  as.moveConstant(kAddressScratch, offset);
  return {.base = base, .index = kAddressScratch};
}

Address Emitter::absolute(int64_t address, int bytes) {
  if (const auto offset = offsetFromAnchor(address); offset && fitsOffset(*offset, bytes))
    return {kThreadPointer, *offset};
  const bool isNear = target.isNear(address);
  // Without its lowest half, a constant takes one instruction less.
  int64_t low = address & (isNear ? kPageMask : UINT16_MAX);
  if (!fitsOffset(low, bytes)) {
    loadConstant(kAddressScratch, address);
    low = 0;
  } else if (isNear) {
    as.loadPageOf(kAddressScratch, asPointer(address));
  } else {
    as.moveConstant(kAddressScratch, address - low);
  }
  return {kAddressScratch, low};
}

Address Emitter::addressOf(const Operand& inMemory, int bytes) {
  if (inMemory.isVariable()) return slot(locationOf(inMemory.value(), kInSlot));
  const std::span parts = function.address(*current);
  const Reg base = parts[0].reg;
  if (parts[0].isAbsent()) return absolute(inMemory.number, bytes);
  if (parts[1].isAbsent()) return relative(base, inMemory.number, bytes);
  const int scale = current->scale;
  if (scale == 1 || scale == bytes) return {base, 0, parts[1].reg, scale != 1};
  // A test may read less than the load that it has taken in.
  as->add(gpr(kAddressScratch), gpr(base),
          a64::Operand(gpr(parts[1].reg), a64::LSL, std::countr_zero<unsigned>(scale)));
  return {kAddressScratch};
}

void Emitter::loadDoubleConstant(Reg to, int64_t bits) {
  const auto number = std::bit_cast<double>(bits);
  if (a64::Assembler::IsImmFP64(number)) return as->fmov(fpr(to), number);
  if (bits == 0) return as->fmov(fpr(to), a64::xzr);
  as.load(to, absolute(reinterpret_cast<int64_t>(data.constant(bits)), kWordBytes));
}

void Emitter::loadConstant(Reg to, int64_t bits) {
  if (holdsDoubles(to)) return loadDoubleConstant(to, bits);
  const int length = lengthOfConstant(bits);
  const std::optional<int64_t> offset = offsetFromAnchor(bits);
  if (length > 1 && offset && *offset >= -kPageMask && *offset <= kPageMask)
    return as.addConstant(to, kThreadPointer, *offset);
  if (length <= 2 || !target.isNear(bits)) return as.moveConstant(to, bits);
  as.loadPageOf(to, asPointer(bits));
  as.addConstant(to, to, bits & kPageMask);
}

void Emitter::load(Reg to, const Operand& from, int bytes) {
  if (isRegister(from.reg)) return move(to, from.reg);
  if (from.isConstant()) return loadConstant(to, from.number);
  if (from.isFrame()) return as.addConstant(to, kFramePointer, from.number);
  as.load(to, addressOf(from, bytes), bytes);
}

Reg Emitter::registerOf(const Operand& operand, Reg scratch, int bytes) {
  if (isRegister(operand.reg)) return operand.reg;
  load(scratch, operand, bytes);
  return scratch;
}

Reg Emitter::registerOrZero(const Operand& operand, Reg scratch) {
  return operand.isConstant() && operand.number == 0 ? kZero : registerOf(operand, scratch);
}

void Emitter::copy(Location to, Location from) {
  if (to >= kRegisterCount) return as.store(from, slot(to));
  if (from >= kRegisterCount) return as.load(to, slot(from));
  if (holdsDoubles(to)) {
    holdsDoubles(from) ? as->fmov(fpr(to), fpr(from)) : as->fmov(fpr(to), gpr(from));
  } else {
    holdsDoubles(from) ? as->fmov(gpr(to), fpr(from)) : as->mov(gpr(to), gpr(from));
  }
}

void Emitter::storeConstant(Location to, const Operand& constant) {
  if (to < kRegisterCount) return load(to, constant);
  as.store(registerOrZero(constant, kScratch), slot(to));
}

void Emitter::sum(Sum kind, FlagUse flags, Reg to, Reg left, const Operand& right, int bits) {
  const auto apply = [&](bool adds, const a64::Operand& operand) {
    const a64::Register result = gpr(to, bits);
    const a64::Register first = gpr(left, bits);
    if (flags == FlagUse::Set) {
      adds ? as->adds(result, first, operand) : as->subs(result, first, operand);
    } else {
      adds ? as->add(result, first, operand) : as->sub(result, first, operand);
    }
  };
  const bool adds = kind == Sum::Add;
  if (right.isConstant()) {
    if (a64::Assembler::IsImmAddSub(right.number)) return apply(adds, right.number);
    // The opposite operation on the opposite number sets the same flags.
    const auto opposite = static_cast<int64_t>(-static_cast<uint64_t>(right.number));
    if (a64::Assembler::IsImmAddSub(opposite)) return apply(!adds, opposite);
  }
  apply(adds, gpr(registerOf(right, kOtherScratch), bits));
}

// It fits if its upper word only repeats the sign of its lower.
void Emitter::multiplyChecked(Reg to, const Operand& left, const Operand& right) {
  const a64::Register first = gpr(registerOf(left, kScratch));
  const a64::Register second = gpr(registerOf(right, kOtherScratch));
  as->smulh(gpr(kAddressScratch), first, second);
  as->mul(gpr(to), first, second);
  as->cmp(gpr(kAddressScratch), a64::Operand(gpr(to), a64::ASR, 63));
}

void Emitter::call(int64_t address) {
  if (target.isClose(address)) return as.callTo(asPointer(address));
  loadConstant(kAddressScratch, address);
  as->blr(gpr(kAddressScratch));
}

void Emitter::jump(int64_t address) {
  if (target.isClose(address)) return as.jumpTo(asPointer(address));
  loadConstant(kAddressScratch, address);
  as->br(gpr(kAddressScratch));
}

}  // namespace tusk::backend
