#include "log.h"

#include <fmt/format.h>

namespace spy {
namespace {

using tusk::zend::view;

constexpr size_t kShownBytes = 40;

std::string describe(const zval& value) {
  switch (Z_TYPE(value)) {
    case IS_UNDEF:
      return "undefined";
    case IS_NULL:
      return "null";
    case IS_FALSE:
      return "false";
    case IS_TRUE:
      return "true";
    case IS_LONG:
      return std::to_string(Z_LVAL(value));
    case IS_DOUBLE:
      return fmt::format("float({})", Z_DVAL(value));
    case IS_STRING:
      return fmt::format("{:?}{}", view(Z_STR(value)).substr(0, kShownBytes),
                         Z_STRLEN(value) > kShownBytes ? "..." : "");
    case IS_ARRAY:
      return fmt::format("array({})", zend_hash_num_elements(Z_ARR(value)));
    case IS_OBJECT:
      return fmt::format("{}#{}", ZSTR_VAL(Z_OBJCE(value)->name), Z_OBJ_HANDLE(value));
    case IS_REFERENCE:
      return "&" + describe(*Z_REFVAL(value));
    default:
      return fmt::format("type({})", Z_TYPE(value));
  }
}

uint32_t lineOf(const zend_execute_data& frame) {
  const bool isUnwinding = frame.opline->opcode == ZEND_HANDLE_EXCEPTION;
  return (isUnwinding ? EG(opline_before_exception) : frame.opline)->lineno;
}

std::string describeCaller(const zend_execute_data* frame) {
  while (frame != nullptr && frame->func == nullptr) frame = frame->prev_execute_data;
  if (frame == nullptr) return "nowhere";
  if (!ZEND_USER_CODE(frame->func->type)) return nameOf(*frame->func);
  return fmt::format("{}:{}", nameOf(*frame->func), lineOf(*frame));
}

std::string describeCall(zend_execute_data* frame) {
  std::string text = nameOf(*frame->func);
  if (Z_TYPE(frame->This) == IS_OBJECT) text += fmt::format("#{}", Z_OBJ_HANDLE(frame->This));
  text += "(";
  for (uint32_t index = 0; index < ZEND_CALL_NUM_ARGS(frame); ++index)
    text += (index > 0 ? ", " : "") + describe(*argumentOf(frame, index));
  return text + ") from " + describeCaller(frame->prev_execute_data);
}

std::string describeOutcome(const zval* result) {
  if (EG(exception) != nullptr) return fmt::format("throws {}", ZSTR_VAL(EG(exception)->ce->name));
  return result != nullptr ? "= " + describe(*result) : "is cut off";
}

void print(const std::string& line) { php_output_write(line.data(), line.size()); }

}  // namespace

std::string nameOf(const zend_function& function) {
  if (function.common.function_name == nullptr) return "{main}";
  const std::string name{view(function.common.function_name)};
  const zend_class_entry* scope = function.common.scope;
  // An anonymous class's name goes on after a NUL, with a counter.
  return scope != nullptr ? fmt::format("{}::{}", ZSTR_VAL(scope->name), name) : name;
}

zval* argumentOf(zend_execute_data* frame, uint32_t index) {
  const zend_op_array& code = frame->func->op_array;
  const bool isExtra = ZEND_USER_CODE(code.type) && index >= code.num_args;
  return ZEND_CALL_VAR_NUM(frame, isExtra ? code.last_var + code.T + index - code.num_args : index);
}

void logBegin(zend_execute_data* frame) { print(fmt::format("> {}\n", describeCall(frame))); }

void logEnd(zend_execute_data* frame, const zval* result) {
  const std::string line =
      ZEND_USER_CODE(frame->func->type) ? fmt::format(" at {}", lineOf(*frame)) : "";
  print(fmt::format("< {}{} {}\n", describeCall(frame), line, describeOutcome(result)));
}

}  // namespace spy
