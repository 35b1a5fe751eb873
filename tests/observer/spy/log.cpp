#include "log.h"

#include <fmt/format.h>

extern "C" {
#include <zend_smart_str.h>
}

namespace spy {
namespace {

using tusk::zend::view;

constexpr size_t kShownBytes = 40;

std::string describeScalar(zval value) {
  smart_str buffer{};
  smart_str_append_scalar(&buffer, &value, kShownBytes);
  std::string text{view(buffer.s)};
  smart_str_free(&buffer);
  return text;
}

std::string describe(const zval& value) {
  switch (Z_TYPE(value)) {
    case IS_UNDEF:
      return "undefined";
    case IS_ARRAY:
      return fmt::format("array({})", zend_hash_num_elements(Z_ARR(value)));
    case IS_OBJECT:
      return fmt::format("{}#{}", ZSTR_VAL(Z_OBJCE(value)->name), Z_OBJ_HANDLE(value));
    case IS_REFERENCE:
      return "&" + describe(*Z_REFVAL(value));
    default:
      return Z_TYPE(value) <= IS_STRING ? describeScalar(value)
                                        : fmt::format("type({})", Z_TYPE(value));
  }
}

uint32_t lineOf(const zend_execute_data& frame) {
  const bool isUnwinding = frame.opline->opcode == ZEND_HANDLE_EXCEPTION;
  // The engine forgets that opline while it closes a generator.
  const zend_op* op = isUnwinding ? EG(opline_before_exception) : frame.opline;
  return op != nullptr ? op->lineno : 0;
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
