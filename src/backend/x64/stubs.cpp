#include <cstddef>

#include "backend/codegen.h"
#include "backend/emit_rules.h"
#include "backend/refcount_layout.h"
#include "backend/sync_record.h"

namespace tusk::backend {
namespace {

using namespace Xbyak::util;

constexpr int kRegisterBytes = sizeof(SavedRegisters::registers);
constexpr size_t kMostStubBytes = 8192;

// A stub finds the record's offset on the stack, and a counted value in the scratch register. It
// keeps the SavedRegisters in rbx while the stack pointer is rounded down for the handler.
class StubWriter : public Xbyak::CodeGenerator {
 public:
  StubWriter(std::span<uint8_t> buffer, const uint8_t* address, const SyncHandlers& handlers,
             std::optional<RootBufferPlace> roots)
      : CodeGenerator{buffer.size(), buffer.data()},
        address_{address},
        handlers_{handlers},
        roots_{roots} {}

  Stubs writeAll() {
    Stubs stubs;
    stubs.exit = writeExit();
    for (const bool keepsDoubles : {false, true}) {
      const RegisterSet doubles = keepsDoubles ? kDoubleRegisters : 0;
      stubs.release[keepsDoubles] = writeRelease(doubles);
      stubs.freeString[keepsDoubles] = writeFreeString(doubles);
      stubs.slowCall[keepsDoubles] = writeReturning(asInteger(handlers_.slowCall), doubles);
      stubs.resolve[keepsDoubles] = writeReturning(asInteger(handlers_.resolve), doubles);
    }
    return stubs;
  }

 private:
  template <typename Function>
  static int64_t asInteger(Function* function) {
    return reinterpret_cast<int64_t>(function);
  }

  const void* startRoutine() {
    while (reinterpret_cast<uintptr_t>(address_ + getSize()) % 16 != 0) int3();
    return address_ + getSize();
  }

  Xbyak::Address savedRegister(Reg reg) { return qword[rsp + reg * sizeof(uint64_t)]; }

  void save(RegisterSet registers) {
    add(rsp, -kRegisterBytes);
    forEachRegister(registers, [&](Reg reg) {
      holdsDoubles(reg) ? movsd(savedRegister(reg), xmm(reg)) : mov(savedRegister(reg), gpr(reg));
    });
    mov(rbx, rsp);
    and_(rsp, -16);
  }

  void restore(RegisterSet registers) {
    mov(rsp, rbx);
    forEachRegister(registers, [&](Reg reg) {
      holdsDoubles(reg) ? movsd(xmm(reg), savedRegister(reg)) : mov(gpr(reg), savedRegister(reg));
    });
    add(rsp, kRegisterBytes);
  }

  void callFunction(int64_t function) {
    constexpr int kCallSize = 5;
    const int64_t distance = function - asInteger(address_ + getSize() + kCallSize);
    if (fitsInt32(distance)) {
      db(0xe8);
      dd(distance);
    } else {
      mov(rax, function);
      call(rax);
    }
  }

  void loadRecord(const Xbyak::Reg64& to) {
    lea(to, ptr[rip + exit_]);
    add(to, qword[rbx + offsetof(SavedRegisters, record)]);
  }

  void callHandler(int64_t handler, RegisterSet doubles) {
    save(kWordRegisters | setOf(kFramePointer) | doubles);
    mov(qword[rbx + kZeroWord * sizeof(uint64_t)], 0);
    mov(rdi, rbx);
    loadRecord(rsi);
    mov(rdx, gpr(kScratch));
    callFunction(handler);
  }

  // Takes the handler's outcome from rax, and leaves the address to go to in rax.
  void prepareToLeave() {
    loadRecord(rcx);
    movzx(ecx, word[rcx + offsetof(SyncRecord, frameBytes)]);
    lea(rsp, ptr[rbx + rcx + sizeof(SavedRegisters)]);
    mov(rdi, gpr(kFramePointer));
    mov(rsi, rax);
    mov(rax, asInteger(handlers_.leave));
  }

  const void* writeExit() {
    const void* start = startRoutine();
    L(exit_);
    push(rax);  // In place of a return address.
    callHandler(asInteger(handlers_.exit), kDoubleRegisters);
    prepareToLeave();
    jmp(rax);

    // A stub that was called leaves by ret. That one is mispredicted, but it takes the call off the
    // processor's return stack, which would otherwise mispredict every return above. A shadow
    // stack forbids it, so Tusk stays off beside one.
    L(leaveAfterCall_);
    prepareToLeave();
    push(rax);
    ret();
    return start;
  }

  void callAndReturn(int64_t handler, RegisterSet doubles) {
    callHandler(handler, doubles);
    test(rax, rax);
    jnz(leaveAfterCall_);
    restore((kCallerSaved & kWordRegisters) | setOf(kRbx) | setOf(kResultWord) | doubles);
    ret(sizeof(SavedRegisters::record));
  }

  const void* writeReturning(int64_t handler, RegisterSet doubles) {
    const void* start = startRoutine();
    callAndReturn(handler, doubles);
    return start;
  }

  // Returns from the stub, unless the handler is needed.
  void tryToAddRoot(const Xbyak::Reg64& counted) {
    Xbyak::Label reuse;
    Xbyak::Label put;
    Xbyak::Label refuse;
    const auto restoreTemporaries = [&] {
      for (const Xbyak::Reg64& reg : {rdx, rcx, rax}) pop(reg);
    };
    for (const Xbyak::Reg64& reg : {rax, rcx, rdx}) push(reg);
    mov(rcx, roots_->address);
    if (roots_->followsThreadPointer) add(rcx, gpr(kThreadPointer));
    cmp(byte[rcx + refcount::kRootsProtectedOffset], 0);
    jne(refuse);
    mov(edx, dword[rcx + refcount::kRootsEndOffset]);
    cmp(edx, refcount::kRootPlaceLimit);
    jae(refuse);
    mov(eax, dword[rcx + refcount::kFirstFreeRootOffset]);
    test(eax, eax);
    jnz(reuse);
    cmp(edx, dword[rcx + refcount::kRootThresholdOffset]);
    jae(refuse);
    mov(eax, edx);
    inc(dword[rcx + refcount::kRootsEndOffset]);
    jmp(put);
    L(reuse);
    mov(rdx, qword[rcx + refcount::kRootPlacesOffset]);
    mov(edx, dword[rdx + rax * 8]);
    shr(edx, 3);
    mov(dword[rcx + refcount::kFirstFreeRootOffset], edx);
    L(put);
    mov(rdx, qword[rcx + refcount::kRootPlacesOffset]);
    mov(qword[rdx + rax * 8], counted);
    inc(dword[rcx + refcount::kRootCountOffset]);
    shl(eax, refcount::kRootPlaceShift);
    or_(eax, refcount::kSuspectColour);
    or_(dword[counted + refcount::kTypeInfoOffset], eax);
    restoreTemporaries();
    ret(sizeof(SavedRegisters::record));
    L(refuse);
    restoreTemporaries();
  }

  // A reference that lives on comes here for its content, which is mostly a root already.
  const void* writeRelease(RegisterSet doubles) {
    const void* start = startRoutine();
    const Xbyak::Reg64 counted = gpr64(kScratch);
    Xbyak::Label offer;
    Xbyak::Label slow;
    test(counted, counted);
    jz(slow, T_NEAR);
    cmp(dword[counted + refcount::kCountOffset], 0);
    je(slow, T_NEAR);
    cmp(dword[counted + refcount::kTypeInfoOffset], refcount::kReferenceTypeInfo);
    jne(offer);
    mov(counted, qword[counted + refcount::kContentOffset]);
    test(dword[counted + refcount::kTypeInfoOffset], refcount::kNeedsNoRootMask);
    jz(offer);
    ret(sizeof(SavedRegisters::record));
    L(offer);
    if (roots_) tryToAddRoot(counted);
    L(slow);
    callAndReturn(asInteger(handlers_.release), doubles);
    return start;
  }

  const void* writeFreeString(RegisterSet doubles) {
    const void* start = startRoutine();
    const RegisterSet kept = (kCallerSaved & kWordRegisters) | setOf(kRbx) | doubles;
    save(kept);
    mov(rdi, gpr(kScratch));
    callFunction(asInteger(handlers_.freeString));
    restore(kept);
    ret();
    return start;
  }

  const uint8_t* address_;
  const SyncHandlers& handlers_;
  std::optional<RootBufferPlace> roots_;
  Xbyak::Label exit_;
  Xbyak::Label leaveAfterCall_;
};

}  // namespace

StubCode generateStubs(const uint8_t* address, const SyncHandlers& handlers,
                       std::optional<RootBufferPlace> roots) {
  StubCode code;
  code.bytes.resize(kMostStubBytes);
  StubWriter writer{code.bytes, address, handlers, roots};
  code.stubs = writer.writeAll();
  code.bytes.resize(writer.getSize());
  return code;
}

}  // namespace tusk::backend
