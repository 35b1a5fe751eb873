#include "profile/naming.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <span>

#include "saved_profile/text.h"
#include "zend/oplines.h"

extern "C" {
#include <ext/standard/md5.h>
}

namespace tusk::profile {
namespace {

using Named = saved_profile::Target;

template <typename Number>
void append(std::string& bytes, Number number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void appendOperand(std::string& bytes, zend::Operand operand) {
  // The compiler leaves some unused operands uninitialised.
  if (operand.isSlot()) append(bytes, operand.offset);
  if (!operand.isConstant()) return;
  const zval& literal = *operand.literal;
  append(bytes, Z_TYPE(literal));
  if (Z_TYPE(literal) == IS_LONG || Z_TYPE(literal) == IS_DOUBLE) append(bytes, Z_LVAL(literal));
  // __DIR__, __FILE__ and the names of anonymous classes have become strings by now.
  if (Z_TYPE(literal) == IS_STRING && zend::view(Z_STR(literal)).find('/') == std::string::npos)
    bytes += zend::view(Z_STR(literal));
}

uint64_t fingerprintOf(const zend_op_array& code) {
  std::string bytes;
  for (const zend_op& op : std::span{code.opcodes, code.last}) {
    for (const uint8_t byte : {op.opcode, op.op1_type, op.op2_type, op.result_type})
      append(bytes, byte);
    append(bytes, op.extended_value);
    if (const zend_op* target = zend::jumpTargetOf(op)) append(bytes, target - &op);
    for (const zend::Operand operand : {zend::op1(op), zend::op2(op), zend::resultOf(op)})
      appendOperand(bytes, operand);
  }
  PHP_MD5_CTX context;
  uint64_t digest[2];
  PHP_MD5Init(&context);
  PHP_MD5Update(&context, bytes.data(), bytes.size());
  PHP_MD5Final(reinterpret_cast<unsigned char*>(digest), &context);
  return digest[0];
}

template <typename T>
const T* findIgnoringCase(const HashTable& table, std::string_view name) {
  std::string key{name};
  zend_str_tolower(key.data(), key.size());
  return static_cast<const T*>(zend_hash_str_find_ptr(&table, key.data(), key.size()));
}

zend::Class findClass(std::string_view name) {
  zend::Class ce = findIgnoringCase<zend_class_entry>(*EG(class_table), name);
  return ce != nullptr && (ce->ce_flags & ZEND_ACC_LINKED) != 0 ? ce : nullptr;
}

const zend_function* findMethod(std::string_view name) {
  const size_t colons = name.find("::");
  zend::Class ce = colons != std::string::npos ? findClass(name.substr(0, colons)) : nullptr;
  if (ce == nullptr) return nullptr;
  const auto* method = findIgnoringCase<zend_function>(ce->function_table, name.substr(colons + 2));
  return method != nullptr && (method->common.fn_flags & ZEND_ACC_ABSTRACT) == 0 ? method : nullptr;
}

std::optional<Named> ifOneWord(Named::Kind kind, std::string name) {
  if (!std::ranges::all_of(name, saved_profile::isNameCharacter)) return std::nullopt;
  return Named{kind, std::move(name)};
}

}  // namespace

std::string keyPrefixOf(const zend_op_array& code) {
  const std::string_view path = zend::view(code.filename);
  const bool isClosure = (code.fn_flags & ZEND_ACC_CLOSURE) != 0;
  std::string name = isClosure || code.function_name == nullptr
                         ? fmt::format("{}@{}", isClosure ? "{closure}" : "{main}",
                                       path.substr(path.rfind('/') + 1))
                         : zend::nameOf(code);
  std::ranges::replace_if(name, std::not_fn(saved_profile::isNameCharacter), '?');
  return name + '#';
}

std::string keyOf(const zend_op_array& code) {
  return fmt::format("{}{:016x}", keyPrefixOf(code), fingerprintOf(code));
}

std::optional<Named> nameOfClass(zend::Class ce) {
  return ifOneWord(Named::Kind::Class, std::string{zend::view(ce->name)});
}

std::optional<Named> nameOfFunction(const zend_function& function) {
  if (function.common.function_name == nullptr) return std::nullopt;
  const std::string_view name = zend::view(function.common.function_name);
  zend::Class scope = function.common.scope;
  if (scope == nullptr) return ifOneWord(Named::Kind::Function, std::string{name});
  if (findIgnoringCase<zend_function>(scope->function_table, name) != &function)
    return std::nullopt;
  return ifOneWord(Named::Kind::Method, fmt::format("{}::{}", zend::view(scope->name), name));
}

Target findByName(Named::Kind kind, std::string_view name, const FunctionRecord& owner) {
  const auto targetOf = [&](const auto* found) {
    return found != nullptr ? Target::of(*found, owner) : Target{};
  };
  switch (kind) {
    case Named::Kind::Class:
      return targetOf(findClass(name));
    case Named::Kind::Function:
      return targetOf(findIgnoringCase<zend_function>(*EG(function_table), name));
    case Named::Kind::Method:
      return targetOf(findMethod(name));
    default:
      return {};
  }
}

}  // namespace tusk::profile
