#include "runtime/stress.h"

#include <algorithm>
#include <bitset>

#include "runtime/thread.h"
#include "runtime/verify.h"
#include "zend/oplines.h"

namespace tusk::runtime {
namespace {

constexpr ptrdiff_t kOverwrittenSlots = 96;
// Finding dead temporaries takes a walk over the function, so large ones keep theirs.
constexpr uint32_t kWalkedOplines = 512;
constexpr size_t kWalkedSlots = 512;

// It looks counted and cannot be written, so that any use of it faults. It can be read, since 8.4
// follows the opline that a built-in's frame lacks when it closes a generator during an exception.
void overwrite(zval& slot) {
  static constexpr std::array<uint64_t, 8> kNothing{0x7e57'dead'7e57'dead, 0, 0x7e57'dead'0000};
  Z_PTR(slot) = const_cast<uint64_t*>(kNothing.data());
  Z_TYPE_INFO(slot) = IS_ARRAY_EX;
  Z_EXTRA(slot) = 0x7e57dead;
}

// A temporary is dead if the next opline to name it only writes it. Those of loops, ropes and
// `finally` do not keep to that.
std::bitset<kWalkedSlots> deadTemporariesAt(const zend_op_array& code, const zend_op& current) {
  std::bitset<kWalkedSlots> dead;
  std::bitset<kWalkedSlots> kept;
  for (const zend_op* op = code.opcodes + code.last; op-- > code.opcodes;) {
    const auto mark = [&](std::bitset<kWalkedSlots>& slots, zend::Operand operand, bool value) {
      if (operand.isTemporary()) slots[zend::slotNumber(operand.offset)] = value;
    };
    if (op->opcode == ZEND_FAST_CALL || op->opcode == ZEND_ROPE_INIT) return {};
    if (op->opcode == ZEND_FE_RESET_R || op->opcode == ZEND_FE_RESET_RW)
      mark(kept, zend::resultOf(*op), true);
    if (op < &current) continue;
    const bool addsToResult =
        op->opcode == ZEND_ADD_ARRAY_ELEMENT || op->opcode == ZEND_ADD_ARRAY_UNPACK;
    mark(dead, zend::resultOf(*op), op != &current && !addsToResult);
    mark(dead, zend::op1(*op), false);
    mark(dead, zend::op2(*op), false);
  }
  return dead & ~kept;
}

void visitFrame(zend_execute_data& frame) {
  const zend_op_array& code = frame.func->op_array;
  if (frame.opline < code.opcodes || frame.opline >= code.opcodes + code.last) return;
  for (int local = 0; local < code.last_var; ++local) {
    const zval& value = *ZEND_CALL_VAR_NUM(&frame, local);
    // A parameter holds its default's expression while that is evaluated.
    if (Z_TYPE(value) == IS_CONSTANT_AST && frame.opline->opcode == ZEND_RECV_INIT) continue;
    verifyValue(Z_LVAL(value), Z_TYPE_INFO(value), UINT32_MAX, nullptr, code.filename,
                frame.opline);
  }
  if (code.last > kWalkedOplines || code.last_var + code.T > kWalkedSlots) return;
  const std::bitset<kWalkedSlots> dead = deadTemporariesAt(code, *frame.opline);
  for (uint32_t slot = code.last_var; slot < code.last_var + code.T; ++slot) {
    if (dead[slot]) overwrite(*ZEND_CALL_VAR_NUM(&frame, slot));
  }
}

}  // namespace

void seedStress(uint64_t exitSeed, uint64_t slowPathSeed) {
  thisThread->exitDice.seed(exitSeed);
  thisThread->slowPathDice.seed(slowPathSeed);
  thisThread->stressesSlowPaths = slowPathSeed != 0;
}

bool stressesSlowPaths() { return thisThread->stressesSlowPaths; }

uintptr_t passesUnderStress() { return thisThread->exitDice() % 97 != 0 ? 1 : 0; }

uintptr_t staysFastUnderStress() { return thisThread->slowPathDice() % 4 != 0 ? 1 : 0; }

void actLikePhpCode() {
  zval* top = EG(vm_stack_top);
  std::for_each_n(top, std::min(kOverwrittenSlots, EG(vm_stack_end) - top), overwrite);
  zend_execute_data* frame = EG(current_execute_data);
  if (frame != nullptr && frame->func != nullptr && ZEND_USER_CODE(frame->func->type) &&
      staysFastUnderStress() == 0) {
    visitFrame(*frame);
  }
}

}  // namespace tusk::runtime
