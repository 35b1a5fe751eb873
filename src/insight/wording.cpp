#include "insight/wording.h"

#include <fmt/format.h>

namespace tusk::insight {
namespace {

constexpr size_t kLiteralLimit = 40;
// How far to look back for the opline that has made a temporary.
constexpr ptrdiff_t kSearchLimit = 200;

std::string literalOf(const zval& value) {
  switch (Z_TYPE(value)) {
    case IS_NULL:
      return "null";
    case IS_FALSE:
      return "false";
    case IS_TRUE:
      return "true";
    case IS_LONG:
      return std::to_string(Z_LVAL(value));
    case IS_DOUBLE:
      return fmt::format("{:#}", Z_DVAL(value));
    case IS_STRING:
      return fmt::format("{:?}{}", startOfText(zend::view(Z_STR(value)), kLiteralLimit),
                         Z_STRLEN(value) > kLiteralLimit ? "..." : "");
    default:
      return Z_TYPE(value) == IS_ARRAY ? "[...]" : "(expression)";
  }
}

std::string listingOf(const zend_op_array& code, zend::Operand operand) {
  if (operand.isConstant()) return literalOf(*operand.literal);
  const uint32_t slot = zend::slotNumber(operand.offset);
  if (operand.isLocal()) return fmt::format("${}", zend::view(code.vars[slot]));
  return operand.isTemporary() ? fmt::format("T{}", slot) : "";
}

// The call that `end` makes, if its name is a literal.
std::string callOf(const zend_op_array& code, const zend_op& end) {
  int depth = 0;
  for (const zend_op* op = &end; op >= code.opcodes; --op) {
    if (zend::endsCall(*op)) ++depth;
    if (!zend::beginsCall(*op) || --depth > 0) continue;
    if (op->opcode == ZEND_INIT_METHOD_CALL) return memberOf(code, *op);
    const zval* name = zend::op2(*op).literal;
    if (name == nullptr || Z_TYPE_P(name) != IS_STRING) break;
    return fmt::format("{}()", zend::view(Z_STR_P(name)));
  }
  return "";
}

std::string nameWithin(const zend_op_array& code, const zend_op& user, zend::Operand operand,
                       int depth);

std::string memberWithin(const zend_op_array& code, const zend_op& op, int depth) {
  const std::string_view opcode = opcodeName(op.opcode);
  const bool isElement = opcode.find("_DIM") != std::string_view::npos;
  const bool isMethod = op.opcode == ZEND_INIT_METHOD_CALL;
  if (!isElement && !isMethod && opcode.find("_OBJ") == std::string_view::npos) return "";
  const std::string base =
      op.op1_type == IS_UNUSED ? "$this" : nameWithin(code, op, zend::op1(op), depth - 1);
  const zend::Operand key = zend::op2(op);
  if (base.empty()) return "";
  if (isElement)
    return fmt::format("{}[{}]", base, key.isTemporary() ? "..." : listingOf(code, key));
  if (!key.isConstant() || Z_TYPE_P(key.literal) != IS_STRING) return "";
  return fmt::format("{}->{}{}", base, zend::view(Z_STR_P(key.literal)), isMethod ? "()" : "");
}

std::string nameWithin(const zend_op_array& code, const zend_op& user, zend::Operand operand,
                       int depth) {
  if (operand.isLocal()) return listingOf(code, operand);
  if (!operand.isTemporary() || depth == 0) return "";
  for (const zend_op* op = &user; op-- > code.opcodes && &user - op < kSearchLimit;) {
    if (!zend::resultOf(*op).isTemporary() || op->result.var != operand.offset) continue;
    if (!zend::endsCall(*op)) return memberWithin(code, *op, depth);
    // A chain of calls would otherwise be named back to its start.
    return depth > 1 ? callOf(code, *op) : "";
  }
  return "";
}

}  // namespace

std::string_view startOfText(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return text;
  constexpr size_t kMostFollowingBytes = 3;
  size_t end = bytes;
  while (end > 0 && bytes - end < kMostFollowingBytes && (text[end] & 0xc0) == 0x80) --end;
  return text.substr(0, end);
}

std::string_view opcodeName(uint8_t opcode) {
  const char* name = zend_get_opcode_name(opcode);
  return name != nullptr ? name + std::strlen("ZEND_") : "";
}

std::vector<std::string> namesOf(ir::Type types) {
  using namespace ir::types;
  static constexpr std::pair<ir::Type, const char*> kNames[] = {
      {Bool, "bool"},         {Long, "int"},    {Double, "float"},
      {String, "string"},     {Array, "array"}, {Object, "object"},
      {Resource, "resource"}, {Null, "null"},   {Undef, "undefined"}};
  std::vector<std::string> names;
  for (const auto& [type, name] : kNames) {
    if (types.mayBe(type)) names.emplace_back(name);
  }
  return names;
}

// An anonymous class's name goes on after a NUL, with its file.
std::string nameOf(const zend_class_entry& ce) { return ZSTR_VAL(ce.name); }

std::string listOf(const std::vector<std::string>& items, const char* conjunction) {
  std::string list;
  for (const std::string& item : items) {
    if (&item != &items.front())
      list += &item == &items.back() ? fmt::format(" {} ", conjunction) : ", ";
    list += item;
  }
  return list;
}

std::string nameOf(const zend_op_array& code, const zend_op& user, zend::Operand operand) {
  return nameWithin(code, user, operand, 2);
}

std::string memberOf(const zend_op_array& code, const zend_op& op) {
  return memberWithin(code, op, 2);
}

std::string listingOf(const zend_op_array& code, const zend_op& op) {
  std::string text = fmt::format("{}  ", &op - code.opcodes);
  if (zend::resultOf(op).isSlot()) text += listingOf(code, zend::resultOf(op)) + " = ";
  text += opcodeName(op.opcode);
  const char* separator = " ";
  for (const zend::Operand operand : {zend::op1(op), zend::op2(op)}) {
    if (operand.isConstant() || operand.isSlot())
      text += std::exchange(separator, ", ") + listingOf(code, operand);
  }
  if (const zend_op* target = zend::jumpTargetOf(op))
    text += fmt::format(" -> {}", target - code.opcodes);
  return text;
}

}  // namespace tusk::insight
