#include "code_quality.h"

#include "backend/processor.h"

namespace tusk::backend::testing {
namespace {

TEST_F(CodeQuality, TypeGuardsShareAVeneerAndAnExit) {
  guardTwoTypes();
  EXPECT_EQ(listing(), R"(
str x30, [sp, #-16]!
ldrb w17, [x27, #88]
cmp w17, #0x6 (6)
b.ne
ldrb w17, [x27, #104]
cmp w17, #0x6 (6)
b.ne
ldr x30, [sp], #16
b
b
)");
  EXPECT_EQ(code.cold.size(), 12u);
}

TEST_F(CodeQuality, ShiftsAndBitTestsFold) {
  updateElementAndTestFlag();
  EXPECT_EQ(listing(), R"(
str x30, [sp, #-16]!
ldp x0, x1, [x27]
add x1, x0, x1, lsl #3
ldr x2, [x1, #16]
add x2, x2, #0x5 (5)
str x2, [x1, #16]
ldr w17, [x0, #8]
tbnz w17, #8
ldr x30, [sp], #16
b
b
)");
}

TEST_F(CodeQuality, DoublesInZvalsStayOutOfGeneralRegisters) {
  takeSquareRoot();
  EXPECT_EQ(listing(), R"(
str x30, [sp, #-16]!
ldr d0, [x27]
mov w17, #0x5
str w17, [x27, #8]
fsqrt d0, d0
str d0, [x27, #16]
ldr x30, [sp], #16
b
)");
}

TEST_F(CodeQuality, LoopWithAColdCallHasNoMoves) {
  sumWithColdCall();
  EXPECT_EQ(listing(), R"(
str x30, [sp, #-16]!
ldr x0, [x27]
mov w1, #0x0
mov w2, #0x0
adds x1, x1, x2
b.vs
cmp x2, #0x7 (7)
b.eq
add x2, x2, #0x1 (1)
cmp x2, x0
b.lt
mov x0, x1
mov w1, #0x0
ldr x30, [sp], #16
ret
b
b
)");
}

TEST_F(CodeQuality, AValueIsStoredOnceAcrossPhpCalls) {
  keepValueAcrossPhpCalls();
  EXPECT_EQ(listing(), R"(
str x30, [sp, #-16]!
ldr x0, [x27]
str x0, [sp, #8]
ldr x1, [x0, #8]
add x27, x27, #0x60 (96)
blr x1
sub x27, x27, #0x60 (96)
ldr x0, [sp, #8]
ldr x1, [x0, #8]
add x27, x27, #0x60 (96)
blr x1
sub x27, x27, #0x60 (96)
ldr x0, [sp, #8]
mov w1, #0x0
ldr x30, [sp], #16
ret
)");
}

TEST_F(CodeQuality, NeighboursArePairedAndIndexesScaled) {
  Value table = b.load(b.frame(), 16);
  Value index = b.load(b.frame(), 24);
  Value element = b.load(b.emit(Op::Add, {table, b.emit(Op::Shl, {index, b.constant(3)})}), 0);
  b.store(b.frame(), 40, element);
  b.store(b.frame(), 32, b.constant(0));
  b.store(b.frame(), 48, b.constant(7));
  b.store(b.frame(), 56, b.constant(9));
  end();
  EXPECT_EQ(listing(), R"(
str x30, [sp, #-16]!
ldp x0, x1, [x27, #16]
ldr x0, [x0, x1, lsl #3]
stp xzr, x0, [x27, #32]
mov w17, #0x7
mov w15, #0x9
stp x17, x15, [x27, #48]
ldr x30, [sp], #16
b
)");
}

TEST_F(CodeQuality, WhatLiesNearTheAnchorTakesOneInstruction) {
  b.ret(b.load(b.address(&world().thread()), 64));
  EXPECT_EQ(listing(), R"(
str x30, [sp, #-16]!
ldr x0, [x28, #64]
mov w1, #0x0
ldr x30, [sp], #16
ret
)");
}

TEST_F(CodeQuality, AnUnwinderFindsTheReturnAddressEverywhere) {
  keepValueAcrossPhpCalls();
  code = install(b.unit);
  std::vector<std::array<uint32_t, 3>> rules;
  for (const auto [offset, stackPointer, returnAddress] :
       findStackDepths(code.hot, code.frameBytes, true)) {
    rules.push_back({offset, stackPointer, returnAddress});
  }
  const auto size = static_cast<uint32_t>(code.hot.size());
  const decltype(rules) expected{{0, 0, 0}, {4, 16, 16}, {size - 4, 0, 0}, {size, 16, 16}};
  EXPECT_EQ(rules, expected);
}

}  // namespace
}  // namespace tusk::backend::testing
