#pragma once

#include <string>

#include "profile/profile.h"
#include "zend/oplines.h"

// Types, operands and oplines as a PHP programmer would name them.
namespace tusk::insight {

// The variable that the opline assigns to, if the operand is a local.
inline zend::Operand writtenLocal(const zend_op& op) {
  if (op.opcode == ZEND_FE_FETCH_R) return zend::op2(op);
  const bool writesOp1 = op.opcode == ZEND_ASSIGN || op.opcode == ZEND_ASSIGN_OP ||
                         (op.opcode >= ZEND_PRE_INC && op.opcode <= ZEND_POST_DEC);
  return writesOp1 ? zend::op1(op) : zend::resultOf(op);
}

// Whether the opline assigns to a property with a literal name.
inline bool writesProperty(const zend_op& op) {
  return (op.opcode == ZEND_ASSIGN_OBJ || op.opcode == ZEND_ASSIGN_OBJ_OP ||
          (op.opcode >= ZEND_PRE_INC_OBJ && op.opcode <= ZEND_POST_DEC_OBJ)) &&
         op.op2_type == IS_CONST && Z_TYPE_P(zend::op2(op).literal) == IS_STRING;
}

// Without null, and with true and false as one.
inline ir::Type valueTypesOf(profile::Seen seen) {
  const ir::Type types = seen.content() - ir::types::Undef - ir::types::Null;
  return types.mayBe(ir::types::Bool) ? types | ir::types::Bool : types;
}

// At most so many bytes of its start, and no part of a character of UTF-8.
std::string_view startOfText(std::string_view text, size_t bytes);
// "ADD", say.
std::string_view opcodeName(uint8_t opcode);
std::vector<std::string> namesOf(ir::Type types);
std::string nameOf(const zend_class_entry& ce);
// "a, b or c", say.
std::string listOf(const std::vector<std::string>& items, const char* conjunction);
// "$total", "$row['id']" or "$this->count", say. Empty for a value that has no name.
std::string nameOf(const zend_op_array& code, const zend_op& user, zend::Operand operand);
// The element, property or method that the opline reaches; empty if it has no name.
std::string memberOf(const zend_op_array& code, const zend_op& op);
// "T3 = ADD $a, 1", say.
std::string listingOf(const zend_op_array& code, const zend_op& op);

}  // namespace tusk::insight
