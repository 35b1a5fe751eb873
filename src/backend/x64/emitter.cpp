#include "backend/x64/emitter.h"

namespace tusk::backend {
namespace {

using Xbyak::util::rsp;

const void* asPointer(int64_t address) { return reinterpret_cast<const void*>(address); }

}  // namespace

// With the return address, an odd number of words aligns the stack for a call.
Emitter::Emitter(Function& function, const Target& target, const Stubs& stubs,
                 const uint8_t* dataAddress, FrameNeeds needs)
    : Emission{function, target, stubs, dataAddress, kWordBytes * (needs.words | needs.calls)},
      as{256 + 12 * function.instructions.size()} {}

void Emitter::enterFrame() {
  if (frameBytes() != 0) as.sub(rsp, frameBytes());
}

void Emitter::dropFrame() {
  if (frameBytes() != 0) as.add(rsp, frameBytes());
}

Place Emitter::absolute(int64_t address, int bits) {
  if (target.isNear(address)) return {bits, as, asPointer(address)};
  return {bits, Xbyak::RegExp{static_cast<size_t>(address)}};
}

Place Emitter::place(Location location) {
  if (location >= kRegisterCount) return {64, rsp + offsetOfSlot(location)};
  return Place{holdsDoubles(location) ? xmm(location) : gpr(location)};
}

Place Emitter::place(const Operand& operand, int bits, int offset) {
  if (holdsDoubles(operand.reg)) return Place{xmm(operand.reg)};
  if (isRegister(operand.reg)) return Place{gpr(operand.reg, bits)};
  if (operand.isConstant()) return {bits, as, data.constant(operand.number)};
  if (operand.isVariable())
    return {bits, rsp + (offsetOfSlot(locationOf(operand.value(), kInSlot)) + offset)};
  const std::span address = function.address(*current);
  const Operand& base = address[0];
  const Operand& index = address[1];
  const int64_t displacement = operand.number + offset;
  if (base.isAbsent() && index.isAbsent()) return absolute(displacement, bits);
  if (index.isAbsent()) return {bits, gpr64(base.reg) + displacement};
  const Xbyak::RegExp scaled = gpr64(index.reg) * current->scale + displacement;
  return {bits, base.isAbsent() ? scaled : gpr64(base.reg) + scaled};
}

void Emitter::loadConstant(Reg to, int64_t bits, FlagUse flags) {
  if (holdsDoubles(to)) {
    if (bits == 0) return as.xorps(xmm(to), xmm(to));
    return as.movsd(xmm(to), *place(Operand::constant(bits)));
  }
  if (bits == 0 && flags == FlagUse::MayClobber) return as.xor_(gpr(to, 32), gpr(to, 32));
  if (static_cast<uint64_t>(bits) > UINT32_MAX && !fitsInt32(bits) && target.isNear(bits)) {
    return as.lea(gpr(to), absolute(bits).address());
  }
  as.mov(gpr(to), bits);
}

void Emitter::load(Reg to, const Operand& from, FlagUse flags) {
  if (isRegister(from.reg)) return move(to, from.reg);
  if (from.isConstant()) return loadConstant(to, from.number, flags);
  if (from.isFrame()) return as.lea(gpr(to), as.ptr[gpr64(kFramePointer) + from.number]);
  if (holdsDoubles(to)) return as.movsd(xmm(to), *place(from));
  as.mov(gpr(to), *place(from));
}

void Emitter::copy(Location to, Location from) {
  if (to >= kRegisterCount) {
    holdsDoubles(from) ? as.movsd(place(to).address(), xmm(from)) : as.mov(*place(to), gpr(from));
  } else if (from >= kRegisterCount) {
    holdsDoubles(to) ? as.movsd(xmm(to), *place(from)) : as.mov(gpr(to), *place(from));
  } else if (holdsDoubles(to)) {
    holdsDoubles(from) ? as.movaps(xmm(to), xmm(from)) : as.movq(xmm(to), gpr64(from));
  } else {
    holdsDoubles(from) ? as.movq(gpr64(to), xmm(from)) : as.mov(gpr(to), gpr(from));
  }
}

void Emitter::storeConstant(Location to, const Operand& constant) {
  if (to < kRegisterCount) return load(to, constant);
  if (constant.isConstant() && fitsInt32(constant.number))
    return as.mov(*place(to), constant.number);
  load(kScratch, constant);
  move(to, kScratch);
}

void Emitter::call(int64_t address) {
  if (target.isNear(address)) return as.callTo(asPointer(address));
  as.call(*place(Operand::constant(address)));
}

void Emitter::jump(int64_t address) {
  if (target.isNear(address)) return as.jumpTo(asPointer(address));
  as.jmp(*place(Operand::constant(address)));
}

void Emitter::passRecord(int32_t offset) { as.push(as.dword, static_cast<uint32_t>(offset)); }

}  // namespace tusk::backend
