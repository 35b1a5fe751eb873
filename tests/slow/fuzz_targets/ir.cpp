#include <cstdlib>

#include "ir/checker.h"
#include "ir/parser.h"
#include "ir/printer.h"

// Any text is refused with a message, or else can be printed and checked. What is well formed
// survives printing.
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace tusk::ir;
  const ParseResult first = parse({data, size});
  if ((first.unit == nullptr) == first.error.empty()) std::abort();
  if (first.unit == nullptr) return 0;
  const std::string text = print(*first.unit, Numbering::InOrder);
  if (!check(*first.unit).empty()) return 0;
  const ParseResult second = parse(text);
  if (second.unit == nullptr || print(*second.unit, Numbering::InOrder) != text) std::abort();
  return 0;
}
