#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "ir/unit.h"

namespace tusk::ir {

struct ParseResult {
  std::unique_ptr<Unit> unit;  // Null if the text is wrong.
  std::string error;           // "line 3: ...", or empty.
};

// Reads the text of docs/ir.md. Any unit that this returns can be printed and checked, but only
// check() tells whether it is well formed.
ParseResult parse(std::string_view text);

}  // namespace tusk::ir
