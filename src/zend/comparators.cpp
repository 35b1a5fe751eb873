#include "zend/comparators.h"

#include <algorithm>

#include "zend/oplines.h"

namespace tusk::zend {
namespace {

constexpr uint32_t kMostOplines = 100;
constexpr int kMostCopies = 4;

bool hasIntResult(const zend_function& function) {
  return (function.common.fn_flags & ZEND_ACC_HAS_RETURN_TYPE) != 0 &&
         ZEND_TYPE_PURE_MASK(function.common.arg_info[-1].type) == MAY_BE_LONG;
}

bool callsIntBuiltin(const zend_op_array& code, const zend_op& call) {
  int pending = 0;
  for (const zend_op* op = &call; op >= code.opcodes; --op) {
    pending += endsCall(*op) ? 1 : beginsCall(*op) ? -1 : 0;
    if (pending != 0) continue;
    if (op->opcode != ZEND_INIT_FCALL) return false;
    const auto* callee = static_cast<const zend_function*>(
        zend_hash_find_ptr(EG(function_table), Z_STR_P(op2(*op).literal)));
    return callee != nullptr && hasIntResult(*callee);
  }
  return false;
}

bool isNeverBool(const zend_op_array& code, const zend_op& user, int copies);

bool yieldsNoBool(const zend_op_array& code, const zend_op& op, int copies) {
  switch (op.opcode) {
    case ZEND_SPACESHIP:
    case ZEND_ADD:
    case ZEND_SUB:
    case ZEND_MUL:
      return true;
    case ZEND_JMP_SET:
    case ZEND_QM_ASSIGN:
      return copies < kMostCopies && isNeverBool(code, op, copies + 1);
    case ZEND_DO_ICALL:
      return callsIntBuiltin(code, op);
    default:
      return false;
  }
}

// The optimiser gives one slot to many temporaries. This looks only as far as the next jump.
bool isUsedUpBefore(const zend_op& maker, const zend_op& user) {
  const auto isResult = [&](Operand operand) {
    return operand.isTemporary() && operand.offset == maker.result.var;
  };
  if (isSmartBranch(maker)) return true;
  for (const zend_op* op = &maker;
       op + 1 < &user && jumpTargetOf(*op) == nullptr && fallsThrough(*op);) {
    ++op;
    if ((isResult(op1(*op)) && !keepsOp1(*op)) || isResult(op2(*op))) return true;
  }
  return false;
}

// Of the first operand, which only an earlier opline can have set.
bool isNeverBool(const zend_op_array& code, const zend_op& user, int copies) {
  const Operand operand = op1(user);
  if (operand.isConstant())
    return Z_TYPE_P(operand.literal) == IS_LONG || Z_TYPE_P(operand.literal) == IS_NULL;
  if (!operand.isTemporary()) return false;
  return std::ranges::all_of(code.opcodes, &user, [&](const zend_op& op) {
    return !resultOf(op).isTemporary() || op.result.var != operand.offset ||
           isUsedUpBefore(op, user) || yieldsNoBool(code, op, copies);
  });
}

}  // namespace

bool neverReturnsBool(const zend_op_array& code) {
  if (code.last > kMostOplines || (code.fn_flags & ZEND_ACC_HAS_FINALLY_BLOCK) != 0) return false;
  const bool checksInt = hasIntResult(reinterpret_cast<const zend_function&>(code));
  return std::ranges::all_of(std::span{code.opcodes, code.last}, [&](const zend_op& op) {
    // A local may be a reference, which a destructor can change after the check.
    return op.opcode != ZEND_RETURN || (checksInt && !op1(op).isLocal()) ||
           isNeverBool(code, op, 0);
  });
}

}  // namespace tusk::zend
