// The exact hot code of the patterns that matter most.
#include <gtest/gtest.h>

#include "builder.h"
#include "machine.h"
#include "world.h"

namespace tusk::backend::testing {
namespace {

using ir::Cond;
using ir::Op;
using ir::Width;
using Value = Builder::Value;

class CodeQuality : public ::testing::Test {
 protected:
  std::string listing() { return '\n' + hotListing(code = install(b.unit)); }
  void end() { b.emit(Op::TailJump, {b.address(stubs().exit)}); }

  Builder b;
  MachineCode code;
};

TEST_F(CodeQuality, TypeGuardsCompareMemoryAndShareAnExit) {
  for (int offset : {0x58, 0x68}) {
    Value tag = b.load(b.frame(), offset, Width::Bits8);
    b.emit(Op::Guard, {b.compare(Cond::Eq, tag, b.constant(6))}, b.state());
  }
  end();
  EXPECT_EQ(listing(), R"(
cmp byte ptr [r14+0x58], 0x6
jnz
cmp byte ptr [r14+0x68], 0x6
jnz
jmp
)");
  EXPECT_EQ(code.cold.size(), 10u);
  EXPECT_EQ(code.data.size() / 2, 7u);
}

TEST_F(CodeQuality, MemoryOperandsFold) {
  Value table = b.load(b.frame(), 0);
  Value element = b.emit(Op::Add, {table, b.emit(Op::Shl, {b.load(b.frame(), 8), b.constant(3)})});
  b.store(element, 16, b.emit(Op::Add, {b.load(element, 16), b.constant(5)}));
  Value tag = b.load(table, 8, Width::Bits32);
  b.emit(Op::Guard, {b.compare(Cond::NoBits, tag, b.constant(0x100))}, b.state());
  end();
  EXPECT_EQ(listing(), R"(
mov rax, [r14]
mov rcx, [r14+0x8]
add qword ptr [rax+rcx*8+0x10], 0x5
test byte ptr [rax+0x9], 0x1
jnz
jmp
)");
}

TEST_F(CodeQuality, DoublesInZvalsStayOutOfGeneralRegisters) {
  Value x = b.emit(Op::BitsToDouble, {b.load(b.frame(), 0)});
  b.store(b.frame(), 8, b.constant(5), Width::Bits32);
  b.store(b.frame(), 16, b.emit(Op::DoubleToBits, {b.emit(Op::FSqrt, {x})}));
  end();
  EXPECT_EQ(listing(), R"(
movsd xmm0, qword ptr [r14]
mov dword ptr [r14+0x8], 0x5
sqrtsd xmm0, xmm0
movsd [r14+0x10], xmm0
jmp
)");
}

TEST_F(CodeQuality, StatesDoNotComputeOffsets) {
  Value x = b.load(b.frame(), 0);
  b.emit(Op::Guard, {x}, b.state({b.emit(Op::Add, {x, b.constant(1)})}));
  end();
  EXPECT_EQ(listing(), "\nmov rax, [r14]\ntest rax, rax\njz\njmp\n");
}

TEST_F(CodeQuality, LoopWithAColdCallHasNoMovesAndNoFrame) {
  ir::Block* header = b.newBlock(100);
  ir::Block* rare = b.newBlock(0, true);
  ir::Block* usual = b.newBlock(100);
  ir::Block* latch = b.newBlock(100);
  ir::Block* again = b.newBlock(99);
  ir::Block* done = b.newBlock();
  Value limit = b.load(b.frame(), 0);
  b.jump(header, {b.constant(0), b.constant(0)});

  b.block = header;
  Value sum = b.unit.newParam(*header, ir::Rep::Word);
  Value i = b.unit.newParam(*header, ir::Rep::Word);
  Value newSum = b.emit(Op::AddChecked, {sum, i}, b.state({sum, i}));
  b.branch(b.compare(Cond::Eq, i, b.constant(7)), rare, usual);
  b.block = rare;
  b.call(takeOneWord, {i});
  b.jump(latch);
  b.block = usual;
  b.jump(latch);
  b.block = latch;
  Value next = b.emit(Op::Add, {i, b.constant(1)});
  b.branch(b.compare(Cond::Lt, next, limit), again, done);
  b.block = again;
  b.jump(header, {newSum, next});
  b.block = done;
  b.ret(newSum);

  EXPECT_EQ(listing(), R"(
mov rax, [r14]
xor ecx, ecx
xor edx, edx
add rcx, rdx
jo
cmp rdx, 0x7
jz
inc rdx
cmp rdx, rax
jl
mov rax, rcx
xor edx, edx
ret
)");
  EXPECT_EQ(code.frameBytes, 0u);
}

TEST_F(CodeQuality, AValueIsStoredOnceAcrossPhpCalls) {
  Value x = b.load(b.frame(), 0);
  for (int i = 0; i < 2; ++i) {
    b.emit(Op::CallPhp, {b.load(x, 8), b.emit(Op::Add, {b.frame(), b.constant(0x60)})});
  }
  b.ret(x);
  EXPECT_EQ(listing(), R"(
sub rsp, 0x8
mov rax, [r14]
mov [rsp], rax
lea r14, [r14+0x60]
call [rax+0x8]
lea r14, [r14-0x60]
mov rax, [rsp]
lea r14, [r14+0x60]
call [rax+0x8]
lea r14, [r14-0x60]
mov rax, [rsp]
xor edx, edx
add rsp, 0x8
ret
)");
}

TEST_F(CodeQuality, AValueThatCrossesACCallStartsInASafeRegister) {
  Value kept = b.load(b.frame(), 0);
  b.ret(b.emit(Op::Add, {b.call(takeOneWord, {b.load(b.frame(), 8)}), kept}));
  const std::string text = listing();
  EXPECT_TRUE(text.starts_with("\nsub rsp, 0x8\nmov rbx, [r14]\nmov rdi, [r14+0x8]\ncall")) << text;
  EXPECT_TRUE(text.ends_with("\nadd rax, rbx\nxor edx, edx\nadd rsp, 0x8\nret\n")) << text;
}

}  // namespace
}  // namespace tusk::backend::testing
