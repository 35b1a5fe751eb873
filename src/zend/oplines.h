#pragma once

#include <span>
#include <string>
#include <vector>

#include "zend/engine.h"

namespace tusk::zend {

// One of an opline's operands.
struct Operand {
  uint8_t kind;     // IS_CONST, IS_CV, ...
  uint32_t offset;  // From the frame, unless it is a constant.
  const zval* literal;

  bool isUnused() const { return kind == IS_UNUSED; }
  bool isConstant() const { return kind == IS_CONST; }
  bool isLocal() const { return kind == IS_CV; }
  bool isTemporary() const { return (kind & (IS_TMP_VAR | IS_VAR)) != 0; }
  bool isSlot() const { return isLocal() || isTemporary(); }
};

inline Operand operandOf(const zend_op& op, uint8_t kind, znode_op node) {
  return {kind, node.var, kind == IS_CONST ? RT_CONSTANT(&op, node) : nullptr};
}
inline Operand op1(const zend_op& op) { return operandOf(op, op.op1_type, op.op1); }
inline Operand op2(const zend_op& op) { return operandOf(op, op.op2_type, op.op2); }
// The operand in the OP_DATA opline that follows.
inline Operand opData(const zend_op& op) { return op1((&op)[1]); }
inline Operand resultOf(const zend_op& op) {
  return {static_cast<uint8_t>(op.result_type & (IS_TMP_VAR | IS_VAR | IS_CV)), op.result.var,
          nullptr};
}

constexpr uint32_t slotOffset(uint32_t number) {
  return static_cast<uint32_t>((ZEND_CALL_FRAME_SLOT + number) * sizeof(zval));
}
constexpr uint32_t slotNumber(uint32_t offset) {
  return static_cast<uint32_t>(offset / sizeof(zval) - ZEND_CALL_FRAME_SLOT);
}

// A comparison that takes the following JMPZ or JMPNZ itself.
inline bool isSmartBranch(const zend_op& op) {
  return (op.result_type & (IS_SMART_BRANCH_JMPZ | IS_SMART_BRANCH_JMPNZ)) != 0;
}
bool hasOpData(const zend_op& op);
// The opline after this one and the OP_DATA or jump that belongs to it.
inline const zend_op* nextOf(const zend_op& op) {
  return &op + (hasOpData(op) || isSmartBranch(op) ? 2 : 1);
}
// Null if the opline has no jump operand.
const zend_op* jumpTargetOf(const zend_op& op);
bool fallsThrough(const zend_op& op);
// Appends each opline of the same frame that may run next, unless something is thrown.
void appendSuccessors(const zend_op_array& code, const zend_op& op,
                      std::vector<const zend_op*>& successors);

// The first CATCH that an exception from this opline comes to, if it meets no `finally` and frees
// no temporary on the way. Else null.
const zend_op* directCatchOf(const zend_op_array& code, const zend_op& op);

inline bool accessesStaticProperty(uint8_t opcode) {
  return (opcode >= ZEND_FETCH_STATIC_PROP_R && opcode <= ZEND_ISSET_ISEMPTY_STATIC_PROP) ||
         (opcode >= ZEND_PRE_INC_STATIC_PROP && opcode <= ZEND_POST_DEC_STATIC_PROP) ||
         opcode == ZEND_ASSIGN_STATIC_PROP || opcode == ZEND_ASSIGN_STATIC_PROP_OP ||
         opcode == ZEND_ASSIGN_STATIC_PROP_REF;
}

// These oplines take a class, whose slot has no type, as their first or second operand.
inline bool takesClassFirst(uint8_t opcode) {
  return opcode == ZEND_NEW || opcode == ZEND_INIT_STATIC_METHOD_CALL ||
         opcode == ZEND_FETCH_CLASS_CONSTANT;
}

inline bool takesClassSecond(uint8_t opcode) {
  return opcode == ZEND_INSTANCEOF || accessesStaticProperty(opcode);
}

bool mayUseRunTimeCache(uint8_t opcode);

// The closures and conditional functions that the code declares.
inline std::span<zend_op_array*> nestedIn(const zend_op_array& code) {
  return {code.dynamic_func_defs, code.num_dynamic_func_defs};
}

bool beginsCall(const zend_op& op);
bool endsCall(const zend_op& op);
bool sendsArgument(const zend_op& op);
// Whether the opline may add to the pending call's arguments in a way that moves its frame.
bool mayMoveCall(const zend_op& op);

// Whether the opline may change what the slot of its first or second operand holds.
bool mayWriteOp1(const zend_op& op);
bool mayWriteOp2(const zend_op& op);
// Whether a temporary first operand lives on after the opline.
bool keepsOp1(const zend_op& op);

// A backward jump and the oplines that it spans, as indexes.
struct LoopRange {
  uint32_t header;  // Where each iteration starts, which for `while` and `for` is the condition.
  uint32_t first;
  uint32_t last;
};
// In the order of their headers. This is much cheaper than a flow graph, and nearly always agrees.
std::vector<LoopRange> loopRangesOf(const zend_op_array& code);

// The index of the first opline after those that receive arguments.
uint32_t bodyStartOf(const zend_op_array& code);
// Whether compiled code is to expect other code to reach the locals by name, through a symbol
// table. Where it does not, the interpreter finishes a frame that has got one.
bool hasDynamicScope(const zend_op_array& code);
bool includesCode(const zend_op_array& code);
// For an opline that fetches or tests a variable by name. Null unless that is a constant global
// one.
zend_string* globalNamedBy(const zend_op& op);
uint32_t frameBytesOf(const zend_function& function, uint32_t argumentCount);
std::string nameOf(const zend_op_array& code);

}  // namespace tusk::zend
