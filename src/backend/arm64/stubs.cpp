#include <cstddef>

#include "backend/arm64/assembler.h"
#include "backend/codegen.h"
#include "backend/refcount_layout.h"
#include "backend/sync_record.h"

namespace tusk::backend {
namespace {

constexpr int kSavedBytes = sizeof(SavedRegisters);
static_assert(kSavedBytes % kStackAlignment == 0);
constexpr size_t kUsualStubBytes = 4096;
constexpr RegisterSet kRestoredWords = (kCallerSaved & kWordRegisters) | setOf(kX19);

// A stub finds the record's offset in kOtherScratch, and a counted value in kScratch. It keeps the
// SavedRegisters in x19 too, where an unwinder can find them.
class StubWriter {
 public:
  StubWriter(const uint8_t* address, const SyncHandlers& handlers,
             std::optional<RootBufferPlace> roots)
      : address_{address}, handlers_{handlers}, roots_{roots} {}

  StubCode writeAll() {
    StubCode code;
    Stubs& stubs = code.stubs;
    start(stubs.exit);
    writeExit();
    for (const bool keepsDoubles : {false, true}) {
      const RegisterSet doubles = keepsDoubles ? kDoubleRegisters : 0;
      start(stubs.release[keepsDoubles]);
      writeRelease(doubles);
      start(stubs.freeString[keepsDoubles]);
      writeFreeString(doubles);
      start(stubs.slowCall[keepsDoubles]);
      callAndReturn(handlers_.slowCall, doubles);
      start(stubs.resolve[keepsDoubles]);
      callAndReturn(handlers_.resolve, doubles);
    }
    as_.startColdArea();
    code.bytes = as_.link(address_, address_).hot;
    for (const auto& [field, label] : routines_) *field = as_.addressOf(label);
    return code;
  }

 private:
  static Address saved(size_t offset) { return {kStackPointer, static_cast<int64_t>(offset)}; }
  static Address savedRegister(Reg reg) { return saved(reg * sizeof(uint64_t)); }

  void start(const void*& field) { routines_.emplace_back(&field, as_.labelHere()); }

  template <typename Pointee>
  void loadPointer(Reg to, Pointee* pointer) {
    as_.moveConstant(to, reinterpret_cast<uint64_t>(pointer));
  }

  template <typename Function>
  void callFunction(Function* function) {
    loadPointer(kAddressScratch, function);
    as_->blr(gpr(kAddressScratch));
  }

  void save(RegisterSet registers) {
    as_.addConstant(kStackPointer, kStackPointer, -kSavedBytes);
    as_.store(kLink, saved(offsetof(SavedRegisters, returnAddress)));
    as_.store(kOtherScratch, saved(offsetof(SavedRegisters, record)));
    forEachRegister(registers, [&](Reg reg) { as_.store(reg, savedRegister(reg)); });
    as_.addConstant(kX19, kStackPointer, 0);
  }

  void restoreAndReturn(RegisterSet registers) {
    forEachRegister(registers, [&](Reg reg) { as_.load(reg, savedRegister(reg)); });
    as_.load(kLink, saved(offsetof(SavedRegisters, returnAddress)));
    as_.addConstant(kStackPointer, kStackPointer, kSavedBytes);
    as_->ret();
  }

  // The exit's stub comes first.
  void findRecord(Reg to) {
    loadPointer(to, address_);
    as_->add(gpr(to), gpr(to), gpr(kOtherScratch));
  }

  template <typename Function>
  void callHandler(Function* handler, RegisterSet doubles) {
    static_assert(kZeroWord == kZero);
    save(kWordRegisters | setOf(kFramePointer) | setOf(kThreadPointer) | setOf(kZero) | doubles);
    as_->mov(gpr(kX0), gpr(kX19));
    findRecord(kX1);
    as_->mov(gpr(kX2), gpr(kScratch));
    callFunction(handler);
  }

  // Takes the handler's outcome from x0, and leaves the address to go to in kAddressScratch.
  void prepareToLeave() {
    as_.load(kOtherScratch, saved(offsetof(SavedRegisters, record)));
    findRecord(kX2);
    as_.load(kX2, {kX2, offsetof(SyncRecord, frameBytes)}, sizeof(SyncRecord::frameBytes));
    as_.addConstant(kStackPointer, kStackPointer, kSavedBytes);
    as_.load(kLink, {kStackPointer});
    as_->add(a64::sp, a64::sp, gpr(kX2));
    as_->mov(gpr(kX1), gpr(kX0));
    as_->mov(gpr(kX0), gpr(kFramePointer));
    loadPointer(kAddressScratch, handlers_.leave);
  }

  void writeExit() {
    callHandler(handlers_.exit, kDoubleRegisters);
    prepareToLeave();
    as_->br(gpr(kAddressScratch));

    // A stub that was called leaves by ret, which takes the call off the processor's return stack.
    // A guarded control stack forbids that, so Tusk stays off beside one.
    leaveAfterCall_ = as_.labelHere();
    prepareToLeave();
    as_->ret(gpr(kAddressScratch));
  }

  template <typename Function>
  void callAndReturn(Function* handler, RegisterSet doubles) {
    callHandler(handler, doubles);
    as_.jumpIf(!JumpTest::isZero(kX0), leaveAfterCall_);
    restoreAndReturn(kRestoredWords | setOf(kResultWord) | doubles);
  }

  // Returns from the stub, unless the handler is needed.
  void tryToAddRoot(const RootBufferPlace& roots) {
    const CodeLabel reuse = as_.newLabel(), put = as_.newLabel(), refuse = as_.newLabel();
    const a64::Register place = gpr(kX0, 32), word = gpr(kX1, 32);
    const auto field = [](int offset) { return Address{kAddressScratch, offset}; };
    const Address atPlace{.base = kX1, .index = kX0, .isScaled = true};
    const Address typeInfo{kScratch, refcount::kTypeInfoOffset};
    const auto restoreTemporaries = [&] {
      as_->ldp(a64::x0, a64::x1, a64::MemOperand{a64::sp, kStackAlignment, a64::PostIndex});
    };
    as_->stp(a64::x0, a64::x1, a64::MemOperand{a64::sp, -kStackAlignment, a64::PreIndex});
    as_.moveConstant(kAddressScratch, roots.address);
    if (roots.followsThreadPointer)
      as_->add(gpr(kAddressScratch), gpr(kAddressScratch), gpr(kThreadPointer));
    as_.load(kX0, field(refcount::kRootsProtectedOffset), 1);
    as_.jumpIf(!JumpTest::isZero(kX0), refuse);
    as_.load(kX0, field(refcount::kFirstFreeRootOffset), 4);
    as_.load(kX1, field(refcount::kRootsEndOffset), 4);
    as_->cmp(word, refcount::kRootPlaceLimit);
    as_.jumpIf(JumpTest::flags(a64::hs), refuse);
    as_.jumpIf(!JumpTest::isZero(kX0), reuse);
    as_.load(kX0, field(refcount::kRootThresholdOffset), 4);
    as_->cmp(word, place);
    as_.jumpIf(JumpTest::flags(a64::hs), refuse);
    as_->mov(place, word);
    as_->add(word, word, 1);
    as_.store(kX1, field(refcount::kRootsEndOffset), 4);
    as_.jump(put);
    as_.bind(reuse);
    as_.load(kX1, field(refcount::kRootPlacesOffset));
    as_.load(kX1, atPlace);
    as_->lsr(word, word, 3);
    as_.store(kX1, field(refcount::kFirstFreeRootOffset), 4);
    as_.bind(put);
    as_.load(kX1, field(refcount::kRootPlacesOffset));
    as_.store(kScratch, atPlace);
    as_.load(kX1, field(refcount::kRootCountOffset), 4);
    as_->add(word, word, 1);
    as_.store(kX1, field(refcount::kRootCountOffset), 4);
    as_.load(kX1, typeInfo, 4);
    as_->orr(word, word, a64::Operand(place, a64::LSL, refcount::kRootPlaceShift));
    as_->orr(word, word, refcount::kSuspectColour);
    as_.store(kX1, typeInfo, 4);
    restoreTemporaries();
    as_->ret();
    as_.bind(refuse);
    restoreTemporaries();
  }

  // A reference that lives on comes here for its content, which is mostly a root already.
  void writeRelease(RegisterSet doubles) {
    const CodeLabel offer = as_.newLabel(), slow = as_.newLabel();
    const a64::Register word = gpr(kAddressScratch, 32);
    as_.jumpIf(JumpTest::isZero(kScratch), slow);
    as_.load(kAddressScratch, {kScratch, refcount::kCountOffset}, 4);
    as_.jumpIf(JumpTest::isZero(kAddressScratch), slow);
    as_.load(kAddressScratch, {kScratch, refcount::kTypeInfoOffset}, 4);
    as_->cmp(word, refcount::kReferenceTypeInfo);
    as_.jumpIf(JumpTest::flags(a64::ne), offer);
    as_.load(kScratch, {kScratch, refcount::kContentOffset});
    as_.load(kAddressScratch, {kScratch, refcount::kTypeInfoOffset}, 4);
    // No one instruction can hold the mask, which is a lone bit and all from a higher one on.
    constexpr uint32_t kLoneBit = refcount::kNeedsNoRootMask & -refcount::kNeedsNoRootMask;
    as_->tst(word, kLoneBit);
    as_->and_(word, word, refcount::kNeedsNoRootMask - kLoneBit);
    as_->ccmp(word, 0, a64::NoFlag, a64::eq);
    as_.jumpIf(JumpTest::flags(a64::eq), offer);
    as_->ret();
    as_.bind(offer);
    if (roots_) tryToAddRoot(*roots_);
    as_.bind(slow);
    callAndReturn(handlers_.release, doubles);
  }

  void writeFreeString(RegisterSet doubles) {
    save(kRestoredWords | doubles);
    as_->mov(gpr(kX0), gpr(kScratch));
    callFunction(handlers_.freeString);
    restoreAndReturn(kRestoredWords | doubles);
  }

  Assembler as_{kUsualStubBytes};
  const uint8_t* address_;
  const SyncHandlers& handlers_;
  std::optional<RootBufferPlace> roots_;
  std::vector<std::pair<const void**, CodeLabel>> routines_;
  CodeLabel leaveAfterCall_{};
};

}  // namespace

StubCode generateStubs(const uint8_t* address, const SyncHandlers& handlers,
                       std::optional<RootBufferPlace> roots) {
  return StubWriter{address, handlers, roots}.writeAll();
}

}  // namespace tusk::backend
