#include "code_quality.h"

namespace tusk::backend::testing {
namespace {

TEST_F(CodeQuality, TypeGuardsCompareMemoryAndShareAnExit) {
  guardTwoTypes();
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
  updateElementAndTestFlag();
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
  takeSquareRoot();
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
  sumWithColdCall();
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
  keepValueAcrossPhpCalls();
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
