#pragma once

#include <fmt/format.h>

#include "zend/engine.h"

namespace tusk::zend {

// `name`, `Class::name`, `{closure:LINE}` or `{main}`. This form allocates only for a huge name.
inline void appendNameOf(const zend_op_array& code, fmt::appender out) {
  if (code.function_name == nullptr) {
    fmt::format_to(out, "{{main}}");
  } else if ((code.fn_flags & ZEND_ACC_CLOSURE) != 0) {
    fmt::format_to(out, "{{closure:{}}}", code.line_start);
  } else {
    // An anonymous class's name goes on after a NUL, with its file.
    if (code.scope != nullptr) fmt::format_to(out, "{}::", +ZSTR_VAL(code.scope->name));
    fmt::format_to(out, "{}", view(code.function_name));
  }
}

}  // namespace tusk::zend
