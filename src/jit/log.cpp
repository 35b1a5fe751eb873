#include "jit/log.h"

#include <fmt/format.h>

#include <cstdio>

#include "zend/oplines.h"

namespace tusk::jit {
namespace {

// Each line is one write at the file's end, so workers do not garble each other's.
void append(const std::string& line) {
  if (std::FILE* file = std::fopen(instance.settings.log.c_str(), "ae")) {
    std::fputs(line.c_str(), file);
    std::fclose(file);
  }
}

}  // namespace

const char* nameOf(TranslationKind kind) {
  constexpr const char* kNames[] = {"live", "profile", "optimized"};
  return kNames[static_cast<int>(kind)];
}

void logTranslation(TranslationKind kind, const zend_op_array& code, uint32_t opline,
                    size_t bytes) {
  if (instance.settings.log.empty()) return;
  append(fmt::format("{} {} {}:{} {}\n", nameOf(kind), zend::nameOf(code), ZSTR_VAL(code.filename),
                     code.opcodes[opline].lineno, bytes));
}

void logEntries(uint64_t entries) {
  if (!instance.settings.log.empty() && entries > 0) append(fmt::format("entered {}\n", entries));
}

}  // namespace tusk::jit
